"""Accounts, assignments and adjudication."""
