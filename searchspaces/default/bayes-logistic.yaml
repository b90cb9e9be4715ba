format_version: 1
methods:
  bayes-logistic: {}
