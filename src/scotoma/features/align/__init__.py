"""How close a picture and its notation lie inside a model, layer by layer, beside controls."""
