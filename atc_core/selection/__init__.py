"""Choosing the documents that a model learns from."""
