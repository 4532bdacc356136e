from atc_core.ui.pages import projects
from atc_core.ui.shell import show

show("Projects", projects.render)
