"""Exercises and programs that run on the static site. docs/browser.md describes the parts."""
