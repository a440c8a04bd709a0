"""Cardiac MRI, from the scanner's files to measurements."""
