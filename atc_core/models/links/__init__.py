"""Scoring a document's attributes and relations, and choosing among them."""
