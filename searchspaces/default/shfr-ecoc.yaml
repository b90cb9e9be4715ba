format_version: 1
methods:
  shfr-ecoc:
    C: {loguniform: [0.001, 10], default: 0.03}
    # A choice, so that candidates share the source's SVMs.
    C_source: {choice: [1, 0.01]}
    lambda: {loguniform: [0.0003, 0.1], default: 0.001}
    code_length: {choice: [100, null]}
    scaling: {choice: [standard, maxabs, unit]}
