"""A study: its typed settings, and the way from its files to its Dataset."""
