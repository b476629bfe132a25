"""The record of every run: MLflow for comparing, the ledger for disclosing."""
