"""The graph: one observation for learning, with the same features on every board."""
