"""How did warming change the weather itself? Heat, cold, heavy rain, drought and fire weather."""
