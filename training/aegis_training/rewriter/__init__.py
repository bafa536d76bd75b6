"""Training the built-in rewriter and its judge."""
