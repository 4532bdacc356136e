from atc_core.ui import evaluate
from atc_core.ui.shell import show

show(evaluate.render)
