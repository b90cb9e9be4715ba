format_version: 1
methods:
  feature-augmentation:
    common_share: {uniform: [0.3, 1], default: 0.9}
    source_rows: {loguniform: [100, 2000], default: 1000}
