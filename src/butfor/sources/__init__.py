"""One reader for each outside product: Atlas, FIRMS, AIRS, stations and grids."""
