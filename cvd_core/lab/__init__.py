"""The optimizer lab: several optimizers on one task, at equal budgets, over the same seeds."""
