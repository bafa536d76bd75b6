"""Judging or rewriting a whole file of comments."""
