from atc_core.ui import export
from atc_core.ui.shell import show

show("Export", export.render)
