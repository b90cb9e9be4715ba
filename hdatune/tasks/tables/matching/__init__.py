"""Which columns, categories and labels of two tables correspond, and the source's rows in the target's terms."""
