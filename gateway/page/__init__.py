"""The moderator page."""
