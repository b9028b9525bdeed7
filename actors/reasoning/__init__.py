"""How one character reasons, as pure functions of its own mind and a read-only stage."""
