format_version: 1
methods:
  mmdt:
    C_s: {loguniform: [0.001, 1], default: 0.05}
    C_t: {loguniform: [0.05, 10], default: 1}
    rounds: 2
    scaling: {choice: [standard, maxabs, unit]}
