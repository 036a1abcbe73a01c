"""Coding-agent hosts: their project settings, and their hooks."""
