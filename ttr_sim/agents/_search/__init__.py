"""Information-set Monte Carlo tree search. docs/searching.md gives the method."""
