"""The parts of the Optimizer lab page."""
