"""The rules of docs/concepts.md, as pure functions."""
