"""Forecasts of events in years that no model has seen, beside baselines that know less."""
