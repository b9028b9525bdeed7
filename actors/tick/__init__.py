"""What a tick, a write or the set-up runs."""
