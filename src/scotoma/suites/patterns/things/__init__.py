"""Drawings of things. Each is centred on the pen's origin, within 100 units of it, and faces right."""
