from atc_core.ui.pages import adjudicate
from atc_core.ui.shell import show

show("Adjudicate", adjudicate.render, framed=False)
