"""Taking words out of a saved history, for good."""
