from atc_core.ui.pages import train
from atc_core.ui.shell import show

show("Train", train.render)
