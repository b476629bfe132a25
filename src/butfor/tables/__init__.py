"""Files to frames: layout, dates, numbers, gaps and units."""
