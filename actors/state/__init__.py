"""What each actor owns, and the records that change it."""
