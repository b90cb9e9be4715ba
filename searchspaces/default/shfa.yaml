format_version: 1
methods:
  shfa:
    C: {loguniform: [0.3, 10], default: 1}
    C_u: {loguniform: [0.001, 0.1], default: 0.001}
    lambda: {choice: [100, 1]}
    bandwidth: {loguniform: [0.3, 3], default: 1}
    # The authors allow 50, and the time grows in proportion.
    max_iter: 5
    scaling: {choice: [standard, maxabs, unit]}
