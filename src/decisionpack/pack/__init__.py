"""A Decision Pack run, its tracker and its nodes."""
