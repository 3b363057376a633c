"""The network of checkpoints of version 1, which is tied to one board and is asked from Python."""
