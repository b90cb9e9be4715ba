"""A home's days as a person reads them: the timeline, and each day's summary with what was unusual."""
