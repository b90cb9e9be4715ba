"""What each of a home's sensors watches, and what the names of its activities speak of. No label is read."""

from hdatune.tasks.homes.roles.activities import activity_concepts
from hdatune.tasks.homes.roles.survey import Survey

__all__ = ["Survey", "activity_concepts"]
