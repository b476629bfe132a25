"""What every kind of study ends in: one table of answers, which all outlets read."""
