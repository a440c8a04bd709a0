"""The clinical fields, the bundled cohort, and the readers of tables."""
