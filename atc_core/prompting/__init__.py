"""Assembling prompts and reading replies."""
