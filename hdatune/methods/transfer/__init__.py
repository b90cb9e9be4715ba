"""Methods that learn from a source, one estimator a file."""
