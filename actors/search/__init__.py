"""Finding memories by their words."""
