format_version: 1
methods:
  lsdhtl-wia:
    beta: {loguniform: [0.1, 100], default: 3}
    beta_per_row: true
    lambda: {loguniform: [0.001, 10], default: 0.1}
    conversion: {choice: [linear, exponential, equal]}
    sharpness: {loguniform: [1, 20], default: 8}
    min_similarity: {choice: [0.4, 0.2, 0.7, 1]}
    classifier: {choice: [lda, extra-trees]}
    max_rank: 100
    max_iter: 10
    scaling: {choice: [standard, scale, maxabs, unit]}
