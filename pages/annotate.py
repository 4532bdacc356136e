from atc_core.ui.pages import annotate
from atc_core.ui.shell import show

show("Annotate", annotate.render, framed=False)
