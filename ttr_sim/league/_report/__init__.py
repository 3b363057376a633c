"""A league's results in words, tables and a page."""
