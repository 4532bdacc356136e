from atc_core.ui import learn
from atc_core.ui.shell import show

show("Learn", learn.render, framed=False)
