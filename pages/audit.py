from atc_core.ui.pages import audit
from atc_core.ui.shell import show

show("Audit", audit.render)
