# The heat-wave pipeline. `${globals:folder}` and `${study:}` are as in catalog.yml.

heatwave_table:
  type: butfor.workspace.sources.SettingsSource
  study: ${study:}
  reader: butfor.kinds.precursors.settings.read_first_panel
  metadata: {kedro-viz: {layer: inputs}}

heatwave_second_table:
  type: butfor.workspace.sources.SettingsSource
  study: ${study:}
  reader: butfor.kinds.precursors.settings.read_second_panel
  metadata: {kedro-viz: {layer: inputs}}

heatwave_panel:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/heatwave/panel
  holds: butfor.kinds.precursors.panel.Panel
  metadata: {kedro-viz: {layer: observations}}

heatwave_second_panel:
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: observations}}

heatwave_waves:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/heatwave/waves
  holds: butfor.kinds.precursors.rule.HeatWaves
  metadata: {kedro-viz: {layer: features}}

heatwave_crossover:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/heatwave/crossover
  holds: butfor.kinds.precursors.crossover.Crossover
  metadata: {kedro-viz: {layer: features}}

heatwave_gains:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/heatwave/gains
  holds: butfor.kinds.precursors.gains.Gains
  metadata: {kedro-viz: {layer: models}}

heatwave_ideal_types:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/heatwave/ideal_types
  holds: butfor.kinds.precursors.ideal_types.IdealTypes
  metadata: {kedro-viz: {layer: models}}

heatwave_classifier:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/heatwave/classifier
  holds: butfor.kinds.precursors.classifier.Classifier
  metadata: {kedro-viz: {layer: models}}

heatwave_forecasts:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/heatwave/forecasts
  holds: butfor.kinds.precursors.unseen_years.Forecasts
  metadata: {kedro-viz: {layer: models}}

heatwave_replicated:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/heatwave/replicated
  holds: butfor.kinds.precursors.replication.Replicated
  metadata: {kedro-viz: {layer: evidence}}

heatwave_placebo:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/heatwave/placebo
  holds: butfor.kinds.precursors.placebo.Placebo
  metadata: {kedro-viz: {layer: evidence}}

heatwave_skill:
  type: butfor.workspace.datasets.Table
  filepath: ${globals:folder}/heatwave/forecasts/skill.parquet
  metadata: {kedro-viz: {layer: evidence}}

heatwave_findings:
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: findings}}

heatwave_provenance:
  type: butfor.record.history.ProvenanceDataset
  study: ${study:}
  stages: [heatwave]
  metadata: {kedro-viz: {layer: findings}}

"heatwave_figure_{name}":
  type: butfor.workspace.datasets.Image
  filepath: ${globals:folder}/heatwave/figures/{name}.png
  metadata: {kedro-viz: {layer: report}}

heatwave_tables:
  type: butfor.workspace.datasets.CsvFolder
  filepath: ${globals:folder}/heatwave/tables
  metadata: {kedro-viz: {layer: report}}

heatwave_results:
  type: butfor.workspace.datasets.Json
  filepath: ${globals:folder}/heatwave/results.json
  metadata: {kedro-viz: {layer: report}}

heatwave_report:
  type: butfor.workspace.datasets.Text
  filepath: ${globals:folder}/heatwave/report.html
  metadata: {kedro-viz: {layer: report}}
