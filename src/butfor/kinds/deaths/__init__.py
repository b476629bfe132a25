"""Deaths from heat and cold. The method is in `specifications`, `fitting`, `curves`, `burden`."""
