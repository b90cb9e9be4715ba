format_version: 1
methods:
  scp-ova: {alignment: mapped}
