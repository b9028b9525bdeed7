"""Errors, limits and the types of input. Nothing here knows of stories."""
