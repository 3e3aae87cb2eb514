"""Says what was found, what was left out and why. Nothing here may show a conversation's text or title."""
