"""Captions, scored against references and checked against their images."""
