"""Searches as jobs on a cluster, through Ray's Jobs API."""
