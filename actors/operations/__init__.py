"""Each operation's request, result and rule, by topic, and the table that lists them."""
