format_version: 1
methods:
  pooled:
    classifier: {choice: [logistic, extra-trees]}
    source_rows: {loguniform: [20, 2000], default: 100}
