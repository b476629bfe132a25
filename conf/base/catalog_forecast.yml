# The forecast pipeline's datasets, the same for every study.

forecast_source:
  type: butfor.workspace.sources.SettingsSource
  study: ${study:}
  reader: butfor.sources.fires.read_forecast_source
  metadata: {kedro-viz: {layer: inputs}}

forecast_designs:
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: observations}}

forecast_rows:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/forecast/rows
  holds: butfor.kinds.forecast.rows.Rows
  metadata: {kedro-viz: {layer: features}}

forecast_predictors:
  type: butfor.workspace.datasets.Table
  filepath: ${globals:folder}/forecast/rows/predictors.parquet
  metadata: {kedro-viz: {layer: features}}

forecast_validation:
  type: butfor.workspace.datasets.Table
  filepath: ${globals:folder}/forecast/validation.parquet
  metadata: {kedro-viz: {layer: models}}

forecast_models:
  type: butfor.workspace.datasets.Models
  filepath: ${globals:folder}/forecast/models.pkl
  holds: butfor.kinds.forecast.forecaster.Forecaster
  metadata: {kedro-viz: {layer: models}}

forecast_evidence:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/forecast/evidence
  holds: butfor.kinds.forecast.evaluation.Evidence
  metadata: {kedro-viz: {layer: evidence}}

forecast_findings:
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: findings}}

forecast_provenance:
  type: butfor.record.history.ProvenanceDataset
  study: ${study:}
  stages: [forecast]
  metadata: {kedro-viz: {layer: findings}}

"forecast_figure_{name}":
  type: butfor.workspace.datasets.Image
  filepath: ${globals:folder}/forecast/figures/{name}.png
  metadata: {kedro-viz: {layer: report}}

forecast_tables:
  type: butfor.workspace.datasets.CsvFolder
  filepath: ${globals:folder}/forecast/tables
  metadata: {kedro-viz: {layer: report}}

forecast_results:
  type: butfor.workspace.datasets.Json
  filepath: ${globals:folder}/forecast/results.json
  metadata: {kedro-viz: {layer: report}}

forecast_report:
  type: butfor.workspace.datasets.Text
  filepath: ${globals:folder}/forecast/report.html
  metadata: {kedro-viz: {layer: report}}
