"""Lets an agent search and read its user's history. Only `server` and `tools` need the optional SDK."""
