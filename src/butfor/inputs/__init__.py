"""Generated inputs, for trying a study without files."""
