site_name: butfor
site_dir: build/site
strict: true
use_directory_urls: false   # so that the pages open from the disk
hooks: [scripts/site_files.py, scripts/site_math.py]

theme:
  name: material
  font: false   # the site makes no outside request
  palette: {primary: blue grey, accent: deep orange}
  features: [content.code.copy, navigation.footer]

extra_css: [docs/site.css]

markdown_extensions:
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: README.md
  - Tutorials:
      - docs/tutorials/impacts.md
      - docs/tutorials/deaths.md
      - docs/tutorials/extremes.md
      - docs/tutorials/synthesis.md
  - How to:
      - docs/how-to/choose-a-kind.md
      - Impacts:
          - docs/how-to/events.md
          - docs/how-to/predictors.md
          - docs/how-to/worlds.md
          - docs/how-to/groups.md
      - Extremes:
          - docs/how-to/extremes.md
          - docs/how-to/climate-models.md
      - Either:
          - docs/how-to/emitters.md
          - docs/how-to/fire-weather.md
      - Forecasts:
          - docs/how-to/forecast.md
          - docs/how-to/heat-waves.md
      - Running and checking:
          - docs/how-to/run.md
          - docs/how-to/cluster.md
          - docs/how-to/python.md
          - docs/how-to/tracking.md
          - docs/how-to/verify.md
  - Explanation:
      - docs/explanation/attribution.md
      - docs/explanation/verdict.md
      - docs/explanation/worlds.md
      - docs/explanation/methods.md
      - docs/explanation/deaths.md
      - docs/explanation/extremes.md
      - docs/explanation/forecast.md
      - docs/explanation/record.md
      - docs/explanation/accuracy.md
      - docs/explanation/alberta.md
      - docs/explanation/architecture.md
  - Reference:
      - docs/reference/glossary.md
      - docs/reference/study-file.md
      - docs/reference/study-impacts.md
      - docs/reference/study-deaths.md
      - docs/reference/study-extremes.md
      - docs/reference/study-precursors.md
      - docs/reference/commands.md
      - docs/reference/api.md
      - docs/reference/files.md
      - docs/reference/regions.md
      - docs/reference/fire-weather.md
      - docs/reference/refusals.md
      - docs/reference/checks.md
      - docs/reference/report.md
      - docs/reference/outputs.md
      - docs/reference/mlflow.md
      - docs/reference/performance.md
      - Example data: data/raw/README.md
  - CHANGELOG.md
