"""The operations of characters who want things: goals, questions, actions, things and arcs."""
