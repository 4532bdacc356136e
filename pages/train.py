from atc_core.ui import train
from atc_core.ui.shell import show

show("Train", train.render)
