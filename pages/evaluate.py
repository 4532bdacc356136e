from atc_core.ui import evaluate
from atc_core.ui.shell import show

show("Evaluate", evaluate.render)
