# On homes, the default space of each method that takes a table gains these parameters.
format_version: 1
methods:
  target-only: &features
    features: {choice: [slices, events]}
    short_window: {choice: [3, 1, 8], when: {features: slices}}
    long_window: {choice: [20, 60], when: {features: slices}}
    event_window: {choice: [30, 10], when: {features: events}}
  transfer:
    <<: *features
    alignment: {choice: [raw, mapped], when: {features: slices}}
