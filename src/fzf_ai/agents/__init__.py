"""The agents' stores: where they are, what they hold, and how a conversation is resumed."""
