"""Plumbing that knows nothing of searches."""
