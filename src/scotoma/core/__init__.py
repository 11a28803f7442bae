"""Records, protocols, picture decoding, seeds and errors: what every other package stands on."""
