"""The local back end: transformers image-text models. Only `adapter` and `weights` load without torch."""
