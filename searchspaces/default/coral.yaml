format_version: 1
methods:
  coral:
    source_rows: {loguniform: [20, 2000], default: 100}
