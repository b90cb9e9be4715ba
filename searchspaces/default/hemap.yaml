format_version: 1
methods:
  hemap:
    beta: {loguniform: [0.2, 2], default: 1}
    m: {integer: [10, 100], log: true, default: 40}
    ridge: {loguniform: [0.03, 10], default: 0.3}
    classifier: {choice: [lda, svm]}
    C: {loguniform: [0.1, 10], default: 1, when: {classifier: svm}}
    scaling: {choice: [standard, maxabs, unit]}
