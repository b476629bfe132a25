"""The settings, rows and checks that the kinds share."""
