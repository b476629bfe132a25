"""MLflow: the store, its runs and its models."""
