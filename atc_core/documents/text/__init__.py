"""A text's paragraphs, sentences and words, and text with tags in it."""
