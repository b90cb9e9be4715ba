format_version: 1
methods:
  shda-rf:
    lambda: {loguniform: [0.003, 0.9], default: 0.3}
    pivot_leaf: {choice: [3, 1, 8]}
    match_scale: {choice: [false, true]}
    min_samples_leaf: {choice: [1, 2]}
    # No centring: the map loses signs, so it wants counts to stay non-negative.
    scaling: {choice: [maxabs, scale]}
