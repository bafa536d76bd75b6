"""The checkpoint format, and the runtimes and heads that serve it."""
