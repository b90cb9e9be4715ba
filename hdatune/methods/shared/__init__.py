"""Parts that several estimators are built from."""
