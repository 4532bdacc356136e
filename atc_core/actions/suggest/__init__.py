"""Getting suggestions for a project's documents, in the background."""
