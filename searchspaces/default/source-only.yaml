format_version: 1
methods:
  source-only: {}
