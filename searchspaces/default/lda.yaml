format_version: 1
methods:
  lda:
    shrinkage: {choice: [null, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.9]}
    scaling: {choice: [standard, maxabs, unit]}
