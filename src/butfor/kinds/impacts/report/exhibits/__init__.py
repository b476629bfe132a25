"""The page's tables, as data frames of formatted text."""
