"""`dpack serve`: the inbox in a browser."""
