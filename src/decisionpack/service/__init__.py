"""The use cases. Each is written once, and every surface calls it."""
