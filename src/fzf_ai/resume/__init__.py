"""Starts an agent: in which directory, with which arguments, in which terminal."""
