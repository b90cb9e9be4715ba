format_version: 1
methods:
  tb:
    C: {loguniform: [0.001, 10], default: 0.1}
    scaling: {choice: [standard, maxabs, unit]}
