"""Information-set Monte Carlo tree search. docs/search.md gives the method."""
