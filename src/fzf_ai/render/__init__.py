"""Conversations as text: rows, the preview and Markdown."""
