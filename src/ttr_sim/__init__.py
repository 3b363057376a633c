"""A fast, seedable Ticket to Ride engine."""
