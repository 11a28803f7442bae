"""What one noun phrase names."""

from __future__ import annotations

from dataclasses import dataclass, field

from scotoma.grading.captions.graphs import kinds


@dataclass(slots=True, eq=False)
class Thing:
    name: str  # empty for a pronoun, and for a phrase that names nothing to be seen
    head: str = ""  # its last noun, or the pronoun
    attributes: list[str] = field(default_factory=list)
    ties: list[tuple[Thing, str, Thing]] = field(default_factory=list)  # from "'s", "of" and the like
    determiner: str = ""
    plural: bool = False
    denied: bool = False
    pronoun: bool = False
    whole: Thing | None = None  # the dog, in "the ear of a dog"

    def untied(self) -> Thing:
        """A copy of what it is in itself."""
        attributes = self.attributes.copy()
        return Thing(
            self.name, self.head, attributes, [], self.determiner, self.plural, self.denied, self.pronoun
        )

    @property
    def is_owned(self) -> bool:
        return self.determiner in ("his", "her", "its", "their")

    @property
    def is_person(self) -> bool:
        return self.head in kinds.PEOPLE

    @property
    def is_alive(self) -> bool:
        return self.head in kinds.CREATURES

    @property
    def is_worn(self) -> bool:
        return self.head in kinds.CLOTHES or self.name in ("top", "tank top")

    @property
    def is_body_part(self) -> bool:
        return self.head in kinds.BODY_PARTS


Series = list[Thing]  # "a fork, a knife and a spoon"


def any_named(series: Series) -> bool:
    for thing in series:  # noqa: SIM110 (a generator takes four times as long, and this is asked all the time)
        if thing.name:
            return True
    return False
