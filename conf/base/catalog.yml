# The same for every study. `${globals:folder}` is data/<study>, and `${study:}` the study itself.
# A dataset that `holds` a dataclass stores one Parquet file for each of its fields.

study_table:
  type: butfor.workspace.sources.SourceTable
  study: ${study:}
  reader: butfor.sources.study_files.read_study_table
  metadata: {kedro-viz: {layer: inputs}}

world_tables:
  type: butfor.workspace.sources.Source
  study: ${study:}
  reader: butfor.sources.study_files.read_world_tables
  metadata: {kedro-viz: {layer: inputs}}

outside_predictions:
  type: butfor.workspace.sources.Source
  study: ${study:}
  reader: butfor.sources.study_files.read_outside_predictions
  metadata: {kedro-viz: {layer: inputs}}

observations:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/ingest
  holds: butfor.study.observations.Observations
  metadata: {kedro-viz: {layer: observations}}

worlds:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/features
  holds: butfor.climate.worlds.Worlds
  metadata: {kedro-viz: {layer: features}}

folds:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/features
  holds: butfor.learning.blocks.Folds
  metadata: {kedro-viz: {layer: features}}

propensity:
  type: butfor.workspace.datasets.Table
  filepath: ${globals:folder}/features/propensity.parquet
  metadata: {kedro-viz: {layer: features}}

candidates:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/train
  holds: butfor.kinds.impacts.training.Candidates
  metadata: {kedro-viz: {layer: models}}

training:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/train
  holds: butfor.kinds.impacts.training.Training
  metadata: {kedro-viz: {layer: models}}

final_models:
  type: butfor.workspace.datasets.Models
  filepath: ${globals:folder}/train/final_models.pkl
  holds: butfor.learning.final.FinalModel
  metadata: {kedro-viz: {layer: models}}

full_fit_predictions:
  type: butfor.workspace.datasets.Table
  filepath: ${globals:folder}/train/full_fit_predictions.parquet
  metadata: {kedro-viz: {layer: models}}

attribution:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/attribute
  holds: butfor.kinds.impacts.attribution.Attribution
  metadata: {kedro-viz: {layer: evidence}}

claims:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/attribute
  holds: butfor.kinds.impacts.claims.Claims
  metadata: {kedro-viz: {layer: evidence}}

sensitivity:
  type: butfor.workspace.datasets.Table
  filepath: ${globals:folder}/attribute/sensitivity.parquet
  metadata: {kedro-viz: {layer: evidence}}

# Two names for one folder, since a node cannot read the dataset that it writes.
earlier_replicates:
  type: butfor.workspace.datasets.Replicates
  study: ${study:}
  metadata: {kedro-viz: {layer: models}}

replicates:
  type: butfor.workspace.datasets.Replicates
  study: ${study:}
  metadata: {kedro-viz: {layer: evidence}}

simulation:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/simulate
  holds: butfor.kinds.impacts.simulation_summary.Simulation
  metadata: {kedro-viz: {layer: evidence}}

lightgbm_propensity:
  type: butfor.workspace.datasets.Table
  filepath: ${globals:folder}/diagnose/lightgbm_propensity.parquet
  metadata: {kedro-viz: {layer: evidence}}

diagnostics:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/diagnose
  holds: butfor.kinds.impacts.diagnostics.Diagnostics
  metadata: {kedro-viz: {layer: evidence}}

verdicts:
  type: butfor.workspace.datasets.Tables
  filepath: ${globals:folder}/report
  holds: butfor.kinds.impacts.verdict.Verdicts
  metadata: {kedro-viz: {layer: findings}}

findings:
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: findings}}

provenance:
  type: butfor.record.history.ProvenanceDataset
  study: ${study:}
  metadata: {kedro-viz: {layer: findings}}

"figure_{name}":
  type: butfor.workspace.datasets.Image
  filepath: ${globals:folder}/report/figures/{name}.png
  metadata: {kedro-viz: {layer: report}}

tables:
  type: butfor.workspace.datasets.CsvFolder
  filepath: ${globals:folder}/report/tables
  metadata: {kedro-viz: {layer: report}}

results:
  type: butfor.workspace.datasets.Json
  filepath: ${globals:folder}/report/results.json
  metadata: {kedro-viz: {layer: report}}

report:
  type: butfor.workspace.datasets.Text
  filepath: ${globals:folder}/report/report.html
  metadata: {kedro-viz: {layer: report}}
