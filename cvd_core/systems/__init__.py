"""The five published systems and the baselines, composed from selectors, networks and optimizers."""
