"""brat standoff: a .txt file, and an .ann file of annotations that point into it."""
