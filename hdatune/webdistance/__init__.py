"""The Normalized Google Distance between labels, from document counts. Light to import, for `hdatune ngd`."""
