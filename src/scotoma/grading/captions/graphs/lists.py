"""Word lists are written as running text, with underscores inside an entry of several words."""


def words(text: str) -> frozenset[str]:
    return frozenset(entry.replace("_", " ") for entry in text.split())


def spellings(text: str) -> dict[str, str]:
    """From entries such as `usual=other,another`, each other form's usual one."""
    entries = (entry.replace("_", " ").split("=") for entry in text.split())
    return {form: usual for usual, forms in entries for form in forms.split(",")}
