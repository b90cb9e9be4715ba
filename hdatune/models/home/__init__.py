"""The home model: two homes are matched sensor by sensor and activity by activity, and forests learn from both."""
