"""Find what a plan leaves open, ask a person, and bind coding agents to the answers."""
