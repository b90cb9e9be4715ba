"""The optimisation behind the estimators."""
