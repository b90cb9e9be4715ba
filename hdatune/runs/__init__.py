"""The run folder: what a search leaves behind, and what is read from it."""
