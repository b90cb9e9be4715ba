format_version: 1
methods:
  home:
    trees: 6
    min_samples_leaf: 20
    smoothing: 0
