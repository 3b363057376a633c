"""The trainer of checkpoints of version 1, whose runs still resume."""
