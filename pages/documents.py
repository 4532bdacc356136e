from atc_core.ui import documents
from atc_core.ui.shell import show

show("Documents", documents.render)
