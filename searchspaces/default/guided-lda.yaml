format_version: 1
methods:
  guided-lda:
    trust: {uniform: [0.3, 1], default: 1}
    shrinkage: {choice: [null, 0.1, 0.4, 0.9]}
    scaling: {choice: [standard, maxabs, unit]}
