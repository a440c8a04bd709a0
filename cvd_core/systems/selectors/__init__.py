"""Feature selectors. Each `select(X, y)` takes rows without blanks and returns column numbers in order."""
