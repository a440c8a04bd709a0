"""The printed report of one case."""
