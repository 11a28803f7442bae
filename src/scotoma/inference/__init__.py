"""Ask a model through the reply cache."""
