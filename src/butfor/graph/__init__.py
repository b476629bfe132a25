"""What a kind of study is declared with, and how its pipeline runs outside a workspace."""
