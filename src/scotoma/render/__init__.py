"""Pages, and their formats. It knows no feature."""
