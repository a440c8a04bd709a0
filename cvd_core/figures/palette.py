"""Colours that stay distinct under colour blindness (Okabe and Ito) and on light and dark grounds."""

BLUE = "#2a86c4"
VERMILION = "#d55e00"
GREEN = "#009e73"
ORANGE = "#e69f00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
YELLOW = "#f0e442"
GREY = "#8793a0"

SERIES = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, GREY)
RAISES, LOWERS = VERMILION, BLUE
STRUCTURES = {1: SKY, 2: YELLOW, 3: VERMILION}
"""By mask label: right ventricle, myocardium, left-ventricular cavity."""
