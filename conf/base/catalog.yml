# Each kind of study declares its own datasets, with their files, layers and previews.
# Entries that you add here take precedence, and the report discloses them.
"{name}":
  type: butfor.datasets.StudyDataset
  name: "{name}"
  study: ${study:}
