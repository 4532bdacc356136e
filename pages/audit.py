from atc_core.ui import audit
from atc_core.ui.shell import show

show("Audit", audit.render)
