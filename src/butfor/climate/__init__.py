"""Humidity, fuel moisture and warming, and the counterfactual worlds built from them."""
