"""The crossover analysis of Berk and Braverman (2024), and tests of whether it forecasts."""
