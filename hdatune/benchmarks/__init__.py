"""The work of `hdatune benchmark`."""
