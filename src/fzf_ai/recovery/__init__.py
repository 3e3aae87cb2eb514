"""Finds the work that was left unfinished: in conversations, and in their repositories."""
