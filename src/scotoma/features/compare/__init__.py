"""Several runs side by side: which is better, where, and how surely."""
