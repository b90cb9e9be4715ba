"""Methods that learn from the target alone, one estimator a file."""
