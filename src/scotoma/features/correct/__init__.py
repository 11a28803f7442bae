"""People's corrections of a run: of its ground truth, of what a reply answered, and exclusions."""
