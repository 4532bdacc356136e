from atc_core.ui import models
from atc_core.ui.shell import show

show("Models", models.render)
