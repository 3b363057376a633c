"""What a seat can infer from its rivals' play: how they play, and which tickets they hold."""
