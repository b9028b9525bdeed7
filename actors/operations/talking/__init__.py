"""Conversation: a line that is said, and the parts of a prompt for a language model."""
