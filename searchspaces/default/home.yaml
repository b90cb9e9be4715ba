format_version: 1
methods:
  home:
    short_window: {loguniform: [1, 10], default: 3}
    long_window: {loguniform: [10, 90], default: 20}
    look_ahead: true
    smoothing: {choice: [0, 0.5, 2]}
    min_samples_leaf: {choice: [2, 1, 4]}
    hour_weight: {uniform: [0, 0.5], default: 0.2}
    switch_cost: 0.5
    source_share: {uniform: [0.1, 0.9], default: 0.5}
    target_weight: {uniform: [0.1, 0.9], default: 0.3}
    conversion: linear
