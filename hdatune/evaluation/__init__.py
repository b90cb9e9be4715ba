"""Scoring candidates, choosing among them, and judging whether the source helped."""
