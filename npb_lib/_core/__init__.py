"""Plumbing that the models share. Nothing here is an idea of the course."""
