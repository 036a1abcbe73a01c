"""A model's review of a plan: the assignment, and verifying the reply."""
