site_name: compsuite
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false # it would be fetched from another site
plugins: [search]
hooks: [docs/tools/site_layout.py]
watch: [README.md, CONTRIBUTING.md, CHANGELOG.md]
markdown_extensions:
  - toc:
      permalink: true
      slugify: !!python/name:markdown.extensions.toc.slugify_unicode # as on GitHub

# Under --strict, each warning fails the build.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: README.md
  - Contents: docs/index.md
  - Guides:
      - docs/guides/matrix.md
      - docs/guides/paper.md
      - docs/guides/build.md
      - docs/guides/solver.md
      - docs/guides/method.md
      - docs/guides/reports.md
      - docs/guides/reviewers.md
      - docs/guides/corpus.md
      - docs/guides/system.md
      - docs/guides/neural.md
      - docs/guides/python.md
      - docs/guides/compress.md
  - Reference:
      - docs/reference/commands.md
      - docs/reference/systems.md
      - docs/reference/backends.md
      - docs/reference/metrics.md
      - docs/reference/corpora.md
      - docs/reference/experiments.md
      - docs/reference/layouts.md
      - docs/reference/python.md
      - docs/reference/files.md
      - docs/reference/limits.md
  - Methods:
      - docs/methods/ilp.md
      - docs/methods/neural.md
      - docs/methods/solvers.md
      - docs/methods/statistics.md
  - Results and measurements:
      - docs/results.md
      - docs/measurements/models.md
      - docs/measurements/speed.md
      - docs/measurements/ablations.md
      - docs/measurements/compress.md
  - The project:
      - CONTRIBUTING.md
      - CHANGELOG.md
