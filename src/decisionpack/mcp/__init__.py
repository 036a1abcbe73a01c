"""The MCP server. No tool can answer a question."""
