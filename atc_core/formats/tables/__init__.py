"""Tables with an essay a row, in CSV or Excel."""
