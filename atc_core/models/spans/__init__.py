"""Finding the components of a plain text."""
