format_version: 1
methods:
  cdspp:
    alpha: {loguniform: [0.03, 300], default: 10}
    rounds: {choice: [5, 1]}
    scaling: {choice: [standard, maxabs, unit]}
