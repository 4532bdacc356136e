"""The outside world: model servers and caches on disk."""
