format_version: 1
methods:
  pooled:
    source_rows: {loguniform: [20, 2000], default: 100}
