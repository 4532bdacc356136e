"""ATC Assist: argument annotation with a model's votes beside the text."""
