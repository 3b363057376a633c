"""The destination planner: a network for its tickets, a budget of cards for it, and the move that follows."""
