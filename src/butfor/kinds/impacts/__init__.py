"""From held-out probabilities to risk ratios, and how far they can be trusted."""
