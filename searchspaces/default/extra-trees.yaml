format_version: 1
methods:
  extra-trees:
    min_samples_leaf: {choice: [1, 2, 4]}
    max_features: {choice: [null, 0.3]}
    balanced: {choice: [true, false]}
    scaling: none
