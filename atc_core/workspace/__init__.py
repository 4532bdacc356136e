"""The stored workspace: all SQL, and its migrations."""
