"""Read the answer from a reply's text."""
