"""Turns any source into tables, and tables into the parts of a board."""
