format_version: 1
methods:
  source-prior:
    trust: 0.8
    correlation: 0.88
