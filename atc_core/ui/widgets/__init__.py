"""The widgets and helpers that pages share."""

from atc_core.ui.widgets.forms import Form, ask_first, show_outcome
from atc_core.ui.widgets.mirrored import by_id, mirroring, remembered
from atc_core.ui.widgets.text import errors_as_messages, say, say_each, table
from atc_core.ui.widgets.visits import visit
from atc_core.ui.widgets.watching import bytes_done, documents_done, watch
