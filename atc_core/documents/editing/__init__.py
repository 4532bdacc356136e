"""Decisions, the edits that they hold, and the drafts that replaying them gives."""
