format_version: 1
methods:
  logistic:
    C: {loguniform: [0.01, 100], default: 1}
    balanced: {choice: [false, true]}
    scaling: {choice: [standard, maxabs, unit]}
