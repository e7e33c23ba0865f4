"""Files: users' tables and settings, downloads, working files and results."""
