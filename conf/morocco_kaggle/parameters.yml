# The table of Jadouli and El Amrani (2024), arXiv:2411.06202. This study has been run only on a
# generated file with the real one's columns: docs/how-to/forecast.md says what to check.
study:
  title: Wildfires in Morocco (the published table)
  hazard: wildfire
  table: data/raw/Date_final_dataset_balanced_float32.parquet
  source: Kaggle, https://doi.org/10.34740/KAGGLE/DSV/8040722
  time: acq_date
  row: day at a place
  event: {column: is_fire, label: a fire}
  coordinates: {latitude: latitude, longitude: longitude}
  predictors: "*"
  missing: [99.99, 999.9, 9999.9]   # left in from its weather source

forecast:
  cutoff: 2022-01-01
  cost_ratio: 1   # alarms from 0.5 up, as in the paper
  oversampled: true
  reference: {accuracy: 0.90, source: Jadouli and El Amrani (2024)}
