"""Scores, their intervals, the audit and agreement."""
