"""A candidate and the rows of a fold become a model."""
