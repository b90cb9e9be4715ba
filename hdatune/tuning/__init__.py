"""Which candidate comes next. Nothing here knows where it will run."""
