"""How close an image and its notation lie inside a model, layer by layer, beside controls."""
