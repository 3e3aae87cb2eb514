"""What the user made. Unlike the index it has a format version and is never rebuilt."""
