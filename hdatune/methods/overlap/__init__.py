"""Methods for tables that have some of their columns in common."""
