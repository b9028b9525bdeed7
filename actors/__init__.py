"""The actors of a world: the characters, the clock and persistence."""
