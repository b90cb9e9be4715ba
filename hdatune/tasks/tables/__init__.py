"""A table in any form becomes a Task."""
