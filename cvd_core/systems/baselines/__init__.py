"""The ordinary classifiers against which the papers measure themselves."""
