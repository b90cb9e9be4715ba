"""A task and a candidate become a predictor and its scores."""
