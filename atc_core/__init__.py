"""ATC Assist: argument annotation with a model's votes beside the text."""

__version__ = "0.2.0"
