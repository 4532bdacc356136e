from atc_core.ui.pages import team
from atc_core.ui.shell import show

show("Team", team.render)
