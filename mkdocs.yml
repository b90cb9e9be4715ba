site_name: hdatune
site_description: The best model for a place with few labels, and whether a place with many helped
site_dir: build/site
# The site opens from a folder, without a server, and loads nothing from elsewhere.
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
extra_css: [style.css]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - tutorial.md
  - tutorial-method.md
  - How to:
      - how-to/home.md
      - how-to/sensors.md
      - how-to/answers.md
      - how-to/days.md
      - how-to/habits.md
      - how-to/live.md
      - how-to/home-assistant.md
      - how-to/recogniser.md
      - how-to/tables.md
      - how-to/reasons.md
      - how-to/spaces.md
      - how-to/own-method.md
      - how-to/own-tuner.md
      - how-to/tracking.md
      - how-to/parameters.md
      - how-to/experiments.md
      - how-to/without-ray.md
      - how-to/resume.md
      - how-to/clusters.md
      - how-to/label-distances.md
      - how-to/scikit-learn.md
      - how-to/benchmarks.md
  - Explanation:
      - explanation/methods.md
      - explanation/shared-columns.md
      - explanation/rivals.md
      - explanation/search.md
      - explanation/verdict.md
      - explanation/sensors.md
      - explanation/simulation.md
      - explanation/home-model.md
      - explanation/live.md
      - explanation/results.md
      - explanation/architecture.md
  - Reference:
      - reference/commands.md
      - The package hdatune: reference/hdatune.md
      - The package casas: reference/casas.md
      - The package searchspaces: reference/searchspaces.md
      - reference/methods.md
      - reference/spaces.md
      - reference/files.md
      - reference/table-matching.md
      - reference/home-files.md
      - reference/tasks.md
      - reference/label-distances.md
      - reference/report.md
      - reference/formats.md
      - reference/limits.md
      - reference/environment.md
      - glossary.md
