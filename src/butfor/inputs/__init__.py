"""The study file, and the readers that turn its tables into checked observations."""
