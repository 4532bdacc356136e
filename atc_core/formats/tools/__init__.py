"""Other tools' annotations, which are read and not written."""
