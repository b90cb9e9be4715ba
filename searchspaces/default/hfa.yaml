format_version: 1
methods:
  hfa:
    # C and lambda act only through (1 + lambda) C, so one of them is enough to search.
    C: {loguniform: [0.01, 10], default: 1}
    lambda: 100
    bandwidth: {loguniform: [0.2, 5], default: 1}
    scaling: {choice: [standard, maxabs, unit]}
