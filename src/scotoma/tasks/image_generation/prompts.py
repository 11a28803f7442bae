"""An item's prompts for an image generator."""

from scotoma.core.items import Item

PROMPTS = IMPLICIT, EXPLICIT = ("implicit", "explicit")


def prompt_of(item: Item, prompt: str) -> str:
    return ((item.prompt_explicit if prompt == EXPLICIT else item.prompt_implicit) or "").strip()


def rewordings_of(item: Item, prompt: str) -> list[str]:
    given = item.metadata.get(f"prompt_{prompt}_rewordings")
    texts = given if isinstance(given, list | tuple) else [given]
    return [text.strip() for text in texts if isinstance(text, str) and text.strip()]
