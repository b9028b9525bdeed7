"""Playing a story as one of its characters, at a terminal."""
