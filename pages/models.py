from atc_core.ui.pages import models
from atc_core.ui.shell import show

show("Models", models.render)
