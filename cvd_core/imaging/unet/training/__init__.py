"""Training and scoring the U-Nets on ACDC."""
