format_version: 1
methods:
  dama:
    mu: {loguniform: [0.01, 3], default: 0.1}
    alpha: {loguniform: [1.0e-6, 1.0e-3], default: 1.0e-5}
    m: {choice: [null, 20]}
    classifier: {choice: [svm, lda]}
    C: {loguniform: [0.1, 10], default: 1, when: {classifier: svm}}
    scaling: {choice: [standard, maxabs, unit]}
