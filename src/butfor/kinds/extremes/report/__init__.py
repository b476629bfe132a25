"""The report of a study of extremes."""
