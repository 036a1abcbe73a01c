"""A model's verdicts on a change: the assignment, and verifying the reply."""
