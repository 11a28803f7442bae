"""A model behind a fix that needs no training. It sees only requests, as it would in production."""
