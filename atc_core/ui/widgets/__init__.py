"""The widgets and helpers that pages share."""
