"""From trials to figures and findings, without knowing any probe."""
