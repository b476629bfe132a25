"""A folder of studies: their configuration, stored results, fingerprints and locks."""

DEFAULT_STUDY = "alberta"
