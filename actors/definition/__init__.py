"""The `Scenario` class and its parts."""
