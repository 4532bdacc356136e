from atc_core.ui import team
from atc_core.ui.shell import show

show("Team", team.render)
