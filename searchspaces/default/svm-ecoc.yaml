format_version: 1
methods:
  svm-ecoc:
    C: {loguniform: [0.001, 10], default: 0.03}
    code_length: {choice: [100, null]}
    scaling: {choice: [standard, maxabs, unit]}
