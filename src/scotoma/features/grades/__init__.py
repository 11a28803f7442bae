"""People's grades of drawn images."""
