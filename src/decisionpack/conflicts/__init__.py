"""Claims and clashes. Pure."""
