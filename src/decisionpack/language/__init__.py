"""Pure helpers that pick concrete things out of free wording."""
