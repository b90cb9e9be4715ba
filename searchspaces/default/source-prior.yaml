format_version: 1
methods:
  source-prior:
    trust: {uniform: [0.3, 0.95], default: 0.8}
    correlation: {uniform: [0.5, 1], default: 0.88}
