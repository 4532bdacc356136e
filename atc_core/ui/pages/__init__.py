"""One file for each page, and for the large parts of some."""
