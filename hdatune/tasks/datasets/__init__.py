"""The published data sets behind the built-in tasks."""
