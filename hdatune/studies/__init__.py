"""A search from its options to its finished run folder."""
