"""From any table with outcomes to a validated, saved model."""
