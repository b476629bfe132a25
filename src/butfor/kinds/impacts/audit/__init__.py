"""The audit of validity by Chou, Zeger and Huynh (2025), "the paper". No answer depends on it."""
