"""A prototype to print and play, as one PDF: a plan, the rules, the map in tiles, and the tickets."""
