"""What can be told about conversations, as plain data for the commands and the MCP server to share."""
