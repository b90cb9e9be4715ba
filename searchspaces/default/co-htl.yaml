format_version: 1
methods:
  co-htl:
    beta: {loguniform: [0.1, 100], default: 1}
    gamma: {loguniform: [0.03, 1], default: 0.1}
    m: {integer: [10, 100], log: true, default: 40}
    classifier: {choice: [lda, svm]}
    C: {loguniform: [0.1, 10], default: 1, when: {classifier: svm}}
    scaling: {choice: [standard, maxabs, unit]}
