"""The features of spans that `builtin` and `few-shot` share."""
