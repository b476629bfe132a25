"""What the kinds that forecast share: scores, baselines, the verdict on skill and its telling."""
