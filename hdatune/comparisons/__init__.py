"""`hdatune compare`: from finished runs to a table of scores, ranks and tests. It reads only their JSON."""
