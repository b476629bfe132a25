"""The response model that fires and deaths share. `model` is the place to start reading."""
