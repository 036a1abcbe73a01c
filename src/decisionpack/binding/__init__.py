"""Making decisions bind later work."""
