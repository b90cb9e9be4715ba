format_version: 1
methods:
  kernel-ridge:
    scaling: unit
