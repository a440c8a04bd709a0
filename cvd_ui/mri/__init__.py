"""The parts of the Cardiac MRI page."""
