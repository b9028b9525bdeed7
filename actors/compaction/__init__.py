"""Making a file that has only some moments, and what those need of the rest."""
