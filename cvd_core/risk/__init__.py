"""The probability of coronary disease, its explanation, and the guideline scores beside it."""
