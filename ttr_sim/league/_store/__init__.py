"""A league's folder."""
