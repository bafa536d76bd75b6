"""Choosing a community's threshold from comments that its moderators have labelled."""
