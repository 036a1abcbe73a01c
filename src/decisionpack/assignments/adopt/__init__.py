"""Distilling what a project has decided from its documents, with a proved check for each."""
