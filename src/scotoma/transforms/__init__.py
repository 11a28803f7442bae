"""Changes to an image. Each is a recipe, which is stored in the changed image's place."""
