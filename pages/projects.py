from atc_core.ui import projects
from atc_core.ui.shell import show

show("Projects", projects.render)
