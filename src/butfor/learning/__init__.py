"""Learners, folds, tuning, metrics and the parallel map, shared by every job."""
