"""Captions: scores against references, and the tuples that a caption claims."""
