"""How a character chooses what to say and do, as pure functions of its own mind; and arcs."""
