format_version: 1
methods:
  my_file:Mine:
    sharpness: 1.0
