"""From query text to ranked conversations."""
