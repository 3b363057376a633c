"""The `policy` bot: its inputs, its checkpoints and its forward pass."""
