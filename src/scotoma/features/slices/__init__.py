"""Groups of like items on which a model is weak: found on half of the items, and tested on the others."""
