"""Tables, homes and published data sets become a Task."""
