"""The upload widget and the parts of the Cohort page."""
