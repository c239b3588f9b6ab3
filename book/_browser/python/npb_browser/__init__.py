"""The part of the course that runs only in a browser's Python."""
