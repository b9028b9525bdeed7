"""Runs before the program's own script, and in its namespace, so it binds no name."""

__import__("importlib").import_module("evenfall.runtime.child").answer_flag()
