"""The current activity, from events as they come."""
