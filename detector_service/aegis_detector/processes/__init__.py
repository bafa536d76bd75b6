"""Detecting in several processes, because one interpreter cannot keep many cores or a GPU busy."""
