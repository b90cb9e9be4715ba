format_version: 1
methods:
  kernel-ridge:
    alpha: {loguniform: [0.003, 0.3], default: 0.03}
    bandwidth: {loguniform: [0.5, 8], default: 2}
    scaling: {choice: [standard, maxabs, unit]}
