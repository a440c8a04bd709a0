"""Splits, metrics, intervals and cross-validation: the only ones in the product."""
