from atc_core.ui.pages import documents
from atc_core.ui.shell import show

show("Documents", documents.render)
