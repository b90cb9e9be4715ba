"""The logs of homes become a Task."""
