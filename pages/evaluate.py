from atc_core.ui.pages import evaluate
from atc_core.ui.shell import show

show("Evaluate", evaluate.render)
