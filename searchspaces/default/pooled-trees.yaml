format_version: 1
methods:
  pooled-trees:
    source_rows: {loguniform: [50, 2000], default: 300}
