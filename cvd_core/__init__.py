"""Cardiac MRI measurements, coronary risk, and five published systems with their optimizers."""

NOTICE = "Research software, not a medical device."
