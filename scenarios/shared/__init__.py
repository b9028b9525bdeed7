"""What the terminal, the reports and the batches all use."""
