format_version: 1
methods:
  brf:
    min_samples_leaf: {choice: [1, 2, 4]}
    max_features: {choice: [null, 0.03, 0.3]}
    scaling: none
