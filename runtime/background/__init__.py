"""`evenfall.start`: a world beside a game loop."""
