from atc_core.ui.shell import navigate

navigate()
