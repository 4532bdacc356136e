from atc_core.ui import adjudicate
from atc_core.ui.shell import show

show("Adjudicate", adjudicate.render)
