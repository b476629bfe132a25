"""What a run leaves as evidence: manifests, the ledger and their verification."""
