"""Runs fzf and answers it while it is open."""
