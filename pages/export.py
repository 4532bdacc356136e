from atc_core.ui.pages import export
from atc_core.ui.shell import show

show("Export", export.render, framed=False)
