"""A folder of studies: their files, settings and locks."""

DEFAULT_STUDY = "alberta"
