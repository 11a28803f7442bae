"""Records, protocols, image decoding, seeds and errors: what every other package stands on."""
