"""The tuples found so far, worded by FACTUAL's conventions."""

from scotoma.grading.captions.graphs import kinds
from scotoma.grading.captions.graphs.lemmas import ing_form
from scotoma.grading.captions.graphs.links import Link
from scotoma.grading.captions.graphs.lists import spellings, words
from scotoma.grading.captions.graphs.qualities import EMPTY_QUALITIES, MATERIALS
from scotoma.grading.captions.graphs.thing import Thing, any_named
from scotoma.grading.captions.graphs.verbs import PLACING, POSTURES, TRANSITIVE

Fact = tuple[str, ...]  # (object,), (object, attribute) or (subject, relation, object)

_USUAL_VERBS = spellings("lay=lie sit=seat wear=sport have=feature,include")
_USUAL_RELATIONS = spellings("""
    wear=dress_in,dress_with,have_on,wear_with
    make_of=make_from,make_out_of,make_with,build_of,construct_of  hold=hold_up,hold_out,hold_onto,hold_on
    extend_from=extend_out_of  sit_in=sit_inside  with=load_with,have_with  have=consist_of,have_of
""")
_TURNED_ROUND = spellings("cover=cover_in,cover_with line=line_with surround=surround_with")
_NOT_SEEN = words("like during about after before without")
_BY_MEANS_NEAR = words("park sit place stop lay stand")


class Graph:
    def __init__(self) -> None:
        self.facts: set[Fact] = set()

    def introduce(self, thing: Thing) -> None:
        """Add a thing, and what its own noun phrase says."""
        if thing.denied:
            return
        self._name(thing)
        for subject, relation, target in thing.ties:
            self._name(subject)
            self._name(target)
            self._add(subject, relation, target)

    def describe(self, thing: Thing, attribute: str) -> None:
        if thing.name and not thing.denied and attribute not in EMPTY_QUALITIES:
            self.facts.add((thing.name, attribute))

    def relate(self, link: Link) -> None:
        """A link to nothing that can be seen is an attribute at most: "a man standing in the background"."""
        if not any_named(link.target):
            for attribute in _attributes(link):
                for source in link.source:
                    self.describe(source, attribute)
            return
        verb, preposition = link.verb.verb, link.preposition
        verb = "" if verb in PLACING and preposition else _USUAL_VERBS.get(verb, verb)
        by_an_agent = link.verb.form == "PAST" and preposition == "by" and verb and verb not in _BY_MEANS_NEAR
        for source in link.source if preposition not in _NOT_SEEN else ():
            for target in link.target:
                if by_an_agent:
                    self._add(target, verb, source)
                else:
                    self._relate_pair(source, verb, preposition, target)

    def retract(self, link: Link) -> None:
        for source in link.source if link.is_loose else ():
            for target in link.target:
                self.facts -= {(source.name, "with", target.name), (source.name, "have", target.name)}

    def _relate_pair(self, subject: Thing, verb: str, preposition: str, target: Thing) -> None:
        relation = f"{verb} {preposition}".strip()
        relation = _USUAL_RELATIONS.get(relation, relation)
        wearer = (preposition == "in" and subject.is_alive) or (
            preposition in ("in", "with") and subject.is_person
        )
        if relation in _TURNED_ROUND:
            self._add(target, _TURNED_ROUND[relation], subject)
        elif relation in ("hold in", "hold with") and target.head == "hand" and not subject.is_alive:
            self._add(target, "hold", subject)
        elif wearer and target.is_worn and (not verb or verb in POSTURES):
            self._add(subject, "wear", target)
            if verb:
                self.describe(subject, ing_form(verb))
        elif relation == "with" and subject.is_alive and target.is_body_part:
            self._add(subject, "have", target)
        elif relation == "make of" and target.name in MATERIALS and not (target.attributes or target.plural):
            self.facts.discard((target.name,))
            self.describe(subject, "wooden" if target.name == "wood" else target.name)
        else:
            self._add(subject, relation, target)

    def _name(self, thing: Thing) -> None:
        if thing.name and not thing.denied:
            self.facts.add((thing.name,))
            for attribute in thing.attributes:
                self.describe(thing, attribute)

    def _add(self, subject: Thing, relation: str, target: Thing) -> None:
        if subject.name and target.name and not (subject.denied or target.denied):
            # "Made of wood" may have withdrawn an object that a later pronoun brings back.
            self.facts.update([(subject.name,), (target.name,), (subject.name, relation, target.name)])


def _attributes(link: Link) -> list[str]:
    verb, head = link.verb, link.target[0].head if link.target else ""
    if verb.verb == "take" and head in kinds.PICTURES and not link.preposition:
        return ["taking photo"]
    if head == "something":
        return []
    found = []
    if verb.verb and verb.verb not in TRANSITIVE and verb.verb not in PLACING:
        found.append(verb.text if verb.form in ("PAST", "ING") else ing_form(verb.verb))
    if head in ("left", "right") and link.preposition in ("on", "to", "at"):
        found.append(f"on the {head}")
    elif not link.target and (
        link.preposition == "outside" or (link.preposition in ("up", "down") and not verb.verb)
    ):
        found.append(link.preposition)
    return found
