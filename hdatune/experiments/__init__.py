"""`hdatune experiment`: a folder of ordinary runs, one for each task and seed, and the table that compares them."""
