"""Volumes, mass and wall thickness from a mask, and the ranges that they are compared with."""
