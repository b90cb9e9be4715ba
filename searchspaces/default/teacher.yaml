format_version: 1
methods:
  teacher:
    source_rows: {loguniform: [10, 500], default: 60}
    rounds: {choice: [2, 1, 3]}
