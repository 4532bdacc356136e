"""Python's side of the editor in assets/editor."""
