"""Making and refitting the model while the predictions go on. `learner` says when, and its child does it."""
