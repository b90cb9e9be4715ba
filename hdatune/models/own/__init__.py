"""A user's own method: finding it, calling it, checking it, and taking its code to where it must run."""
