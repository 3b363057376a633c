"""PPO over a vector of games, for networks that PyTorch plays: a user's own, and those of checkpoints of version 1."""
