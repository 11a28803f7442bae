"""Link a sentence's phrases into a graph of objects, attributes and relations."""

from dataclasses import dataclass, field

from scotoma.grading.captions.graphs import kinds
from scotoma.grading.captions.graphs.grammar import PLACES, Tag
from scotoma.grading.captions.graphs.kinds import ROOMS
from scotoma.grading.captions.graphs.lemmas import ing_form
from scotoma.grading.captions.graphs.lists import spellings, words
from scotoma.grading.captions.graphs.phrases import Series, Thing, any_named
from scotoma.grading.captions.graphs.qualities import EMPTY_QUALITIES, MATERIALS
from scotoma.grading.captions.graphs.verbs import COMMENTING, LEADING, PLACING, POSTURES, STATIC, TRANSITIVE
from scotoma.grading.captions.graphs.vocabulary import EDGE, Word

_LIMBS = words("arm hand leg foot paw head")
_MOVING = words("into through down up across along past towards")
_BESIDE = words("next_to near beside by in_front_of behind under above")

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

POINTING_BACK = ("it", "them", "him", "her", "itself")
MUTUAL = ("each other", "one another")

_MALE = ("man", "boy", "gentleman", "father")
_FEMALE = ("woman", "girl", "lady", "mother")

_HAS = Word("has", "VERB", verb="have")
_PARTICLES = ("up", "down", "off", "over", "around", "about", "along", "outside", "inside", "out of")
_NEED_NO_OBJECT = ("under", "inside", "on top of", "near", "behind", "above")  # "with cherries on top"


@dataclass(slots=True)
class Link:
    """A verb, a preposition or both, between two series of things."""

    source: Series
    verb: Word = EDGE
    preposition: str = ""
    settled: bool = True  # false where the target must be seen before the source is known
    target: Series = field(default_factory=list)

    @property
    def is_loose(self) -> bool:
        """Whether it only says that the two go together, which the sentence may go on to spell out."""
        return self.preposition == "with" or (self.verb.verb == "have" and not self.preposition)


def nearest(last: Series) -> Series:
    """What a "who" or a participle after `last` is about. In "the shirt of a man", that is the man."""
    whole = last[-1].whole if last else None
    return [whole] if whole and whole.is_alive and not last[-1].is_alive else last


def find_actor(participle: Word, subject: Series, last: Series, previous: Link) -> Series:
    """Who is "sitting" in "a man with a dog sitting": the subject, or the thing just named."""
    near = nearest(last)
    if not (subject and near and near[-1].name):
        return subject
    if not subject[0].name:
        return near
    if near[-1].is_alive:
        accompanied = previous.preposition == "with" and subject[0].is_alive
        return subject if accompanied or previous.verb.verb == "ride" else near
    if near[-1].is_worn and subject[0].is_alive and participle.verb not in ("hang", "cover", "tie", "wrap"):
        return subject
    if participle.form == "PAST":
        return subject if participle.verb in ("park", "dress", "seat", "surround") else near
    if subject[0].is_alive:
        return (
            near
            if participle.verb in STATIC and (previous.verb is not EDGE or near[-1].is_owned)
            else subject
        )
    placed = participle.verb in POSTURES or previous.verb.verb in POSTURES
    return subject if placed and previous.verb.verb != "have" else near


def attach(link: Link, target: Thing, previous: Link) -> None:
    """Move a bare preposition from the thing before it to that thing's own source, if it fits better."""
    near, earlier, preposition = link.source[-1], previous.source, link.preposition
    if target.is_worn and preposition in ("in", "with") and near.is_alive:
        return
    if target.is_body_part and target.is_owned and preposition != "with":
        return
    if near.is_body_part and previous.is_loose and preposition != "with" and near.head in _LIMBS:
        return  # "with one arm in the air"
    if near.is_worn or near.is_body_part:
        if earlier[0].is_alive and (preposition != "with" or target.is_worn or target.is_alive):
            link.source = earlier
    elif preposition == "with":
        personal = target.is_owned or target.is_alive or previous.verb is EDGE or not previous.preposition
        if earlier[0].is_alive and not near.is_alive and personal:
            link.source, link.verb = earlier, previous.verb if previous.verb.verb != "hold" else EDGE
    elif preposition == "by" and previous.verb.form == "PAST":
        link.source, link.verb = earlier, previous.verb
    elif previous.preposition == "with":
        if earlier[0].head not in ROOMS and len(link.source) == 1:
            link.source = earlier
    elif previous.verb is not EDGE and previous.preposition and preposition not in ("in", "on", "at", "for"):
        link.source, link.verb = earlier, previous.verb
    elif previous.verb.verb in ("do", "perform", "take") and not previous.preposition:
        link.source = earlier  # a trick or a nap is nowhere, but whoever it belongs to is
    elif preposition in _MOVING or (preposition in _BESIDE and previous.preposition in ("on", "in")):
        link.source = earlier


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


class Memory:
    def __init__(self) -> None:
        self._topic: Series = []
        self._creature: Thing | None = None
        self._by_pronoun: dict[str, Thing] = {}

    def meet(self, thing: Thing) -> None:
        for tied, _, _ in thing.ties:
            self._note(tied)
        self._note(thing)

    def speak_of(self, subject: Series) -> None:
        if any_named(subject):
            self._topic = subject

    def owner(self, possessive: str, subject: Series) -> Thing | None:
        living = next((thing for thing in subject if thing.is_alive), None)
        return living or self._by_pronoun.get(possessive) or self._creature or next(iter(subject), None)

    def resolve(self, pronoun: Thing, link: Link | None, candidates: list[Series]) -> Series:
        """What a pronoun stands for. As a link's target, it is never that link's source."""
        word = pronoun.head
        if word in ("he", "she", "him", "her"):
            return [self._by_pronoun.get(word) or self._creature or pronoun]
        if word not in ("it", "they", "them"):
            return [pronoun]
        options = [*candidates, self._topic] if link else [self._topic]
        return next(
            (one for one in options if any_named(one) and not (link and one == link.source)), [pronoun]
        )

    def _note(self, thing: Thing) -> None:
        if thing.is_alive and not thing.denied:
            self._creature = thing
            if thing.is_person and thing.head not in _FEMALE:
                self._by_pronoun.update(he=thing, him=thing, his=thing)
            if thing.is_person and thing.head not in _MALE:
                self._by_pronoun.update(she=thing, her=thing)


class Sentence:
    def __init__(self, graph: Graph, memory: Memory) -> None:
        self._graph, self._memory = graph, memory
        self._subject: Series = []
        self._actor: Series = []  # of the latest verb
        self._last: Series = []
        self._gap: Series = []  # the rug, in "a rug that a cat is sitting on"
        self._said_of: Series = []  # who "is", "that" or "and" has made the subject of what comes next
        self._open: Link | None = None  # still without its target
        self._previous = Link([])
        self._fronted: Link | None = None  # "on the table", before "is a cake"
        self._before: Tag = "EDGE"
        self._negated = False

    def read(self, chunks: list[Word | Series]) -> None:
        for chunk in chunks:
            if isinstance(chunk, list):
                self._read_things(chunk)
                self._before = "NOUN"
            elif chunk.verb in COMMENTING and chunk.tag == "VERB" and not self._said_of_a_creature():
                break
            else:
                self._read_word(chunk)
                self._before = chunk.tag
        self._close()

    def _said_of_a_creature(self) -> bool:
        return self._before != "COMMA" and any(thing.is_alive for thing in self._said_of or self._last)

    def _read_word(self, word: Word) -> None:
        tag, link = word.tag, self._open
        if self._before == "ADJECTIVE" and tag != "ADJECTIVE" and not any_named(self._said_of):
            self._said_of = []
        if tag == "VERB":
            self._read_verb(word)
        elif tag == "PREPOSITION" or (link and word.text in ("of", "out") and link.verb is not EDGE):
            self._read_preposition(word.lemma)
        elif tag == "ADJECTIVE":
            self._read_adjective(word.text)
        elif tag == "NOT":
            self._negated = True
        elif tag == "RELATIVE":
            if self._before != "PREPOSITION":
                self._close()
            self._open, self._gap, self._said_of = None, self._last, nearest(self._last)
        elif tag in ("BE", "MODAL"):
            if link and (link.verb.verb in LEADING or link.verb.verb == "have"):
                self._said_of, self._open = link.source, None
            self._close()
            self._said_of = self._said_of or (self._actor if word.text == "to" else []) or self._subject
        elif tag in ("AND", "COMMA", "WHILE"):
            self._close()
            self._negated = False
            if self._before != "ADJECTIVE":
                self._said_of = [] if tag == "COMMA" else self._actor or self._subject

    def _read_verb(self, verb: Word) -> None:
        if self._open and self._open.verb is not EDGE:
            self._said_of = self._open.source
        self._close()
        if self._said_of:
            self._actor = self._said_of
        elif verb.form in ("PLAIN", "THIRD_PERSON") or self._before == "COMMA":
            self._actor = self._subject
        else:
            self._actor = find_actor(verb, self._actor or self._subject, self._last, self._previous)
        self._open, self._said_of = Link(self._actor, verb), []

    def _read_preposition(self, preposition: str) -> None:
        link = self._open
        if preposition == "out":
            preposition = "out of" if link and link.verb.verb in ("stick", "hang", "come") else "out"
        if link and link.preposition and link.preposition not in (*_PARTICLES, "out"):
            self._close()
            link = None
        if link:
            link.preposition = preposition
        elif self._said_of:
            repeated = self._before == "AND" and self._previous.preposition
            self._open = Link(self._said_of, self._previous.verb if repeated else EDGE, preposition)
        else:
            self._open = Link(self._last, EDGE, preposition, settled=False)
        self._said_of = []

    def _read_adjective(self, adjective: str) -> None:
        link = self._open
        verb = link.verb.verb if link else ""
        if link and (link.preposition or (verb in TRANSITIVE and verb not in ("look", "get"))):
            # "A man in black" names no thing. Neither do the colours that may follow.
            self._open, self._said_of = None, [Thing("")]
            return
        described = link.source if link else self._said_of or self._last
        if adjective == "full":
            self._open = Link(described, _HAS)
            return
        for thing in () if self._negated else described:
            self._graph.describe(thing, adjective)
        if verb in LEADING or (not link and self._before != "NOUN"):
            self._open, self._said_of = None, described

    def _read_things(self, things: Series) -> None:
        link, self._open = self._open, None
        first = things[0]
        if link and link.source and (whole := self._spell_out(link, first)):
            things = whole
        elif link and first.head in MUTUAL:
            things = link.source[1:] or link.source or things
            link.source, link.settled = link.source[:1], True
        elif first.pronoun:
            things = self._memory.resolve(first, link, [self._last, self._previous.source, self._subject])
        else:
            self._introduce(things, link)
        if link is None or (link.verb is not EDGE and not link.preposition and not any_named(link.source)):
            self._start_clause(things)  # also after "we can see"
        elif not link.source:
            self._fronted = Link([], link.verb, link.preposition, target=things)
        else:
            self._complete(link, things)
        if link is None or any_named(things):
            self._last = things
        self._said_of, self._negated = [], False

    def _spell_out(self, link: Link, target: Thing) -> Series:
        """In "a plate with food on it" or "on the side", the food is on the plate; "with" adds nothing."""
        previous = self._previous
        side = not target.name and target.head in PLACES and target.head not in ("left", "right")
        if not (side or (target.pronoun and target.head in POINTING_BACK)) or previous.target != self._last:
            return []
        if not previous.is_loose and (side or link.verb is not EDGE):
            return []
        self._graph.retract(previous)
        link.source, link.settled = self._last, True
        if side:
            link.preposition = PLACES[target.head]
        return self._subject if target.head in ("him", "her") else previous.source

    def _introduce(self, things: Series, link: Link | None) -> None:
        preposition = link.preposition if link else ""
        handled = link and link.verb is not EDGE and not preposition
        for thing in things:
            # "Not wearing a hat" denies the hat; "not on a bed" and "not chasing the dog" deny no thing.
            absent = self._negated and not preposition and thing.determiner != "the"
            thing.denied |= absent or preposition == "without"
            self._graph.introduce(thing)
            if thing.is_body_part and thing.is_owned and not handled:
                owner = self._memory.owner(thing.determiner, self._subject)
                self._graph.relate(Link([owner] if owner else [], _HAS, target=[thing]))
            self._memory.meet(thing)

    def _start_clause(self, things: Series) -> None:
        if self._before != "RELATIVE":
            self._gap = self._last if self._before == "NOUN" else []
        self._subject, self._actor, self._previous = things, [], Link([])
        self._memory.speak_of(things)
        if self._fronted and any_named(things):
            self._fronted.source = things
            self._graph.relate(self._fronted)
            self._fronted = None

    def _complete(self, link: Link, things: Series) -> None:
        if not link.settled:
            if not any_named(self._last):
                link.source = self._actor or self._subject
            elif self._previous.source and self._previous.target == self._last:
                attach(link, things[0], self._previous)
            else:
                link.source = nearest(self._last)
        link.target = things
        if not self._negated:
            self._graph.relate(link)
        if not any_named(link.source):
            self._subject, self._actor = things, []  # "a blurry image with a dog"
        elif any_named(things):
            self._previous = link

    def _close(self) -> None:
        """A link that found no target has it earlier in the sentence, or has none."""
        link, self._open = self._open, None
        if link is None or self._negated:
            return
        previous = self._previous
        if self._gap and self._gap != link.source and (link.verb is not EDGE or link.settled):
            link.target, self._gap = self._gap, []
            if not link.preposition and (link.verb.verb in POSTURES or link.verb.verb in PLACING):
                link.preposition = "in"  # "the field where cows are standing"
        elif link.verb is EDGE and previous.is_loose and previous.target == link.source:
            if link.preposition == "on" and link.source[-1].is_worn:  # "with a hat on"
                self._graph.retract(previous)
                wearers = previous.source if previous.source[0].is_alive else self._subject
                link = Link(wearers, _HAS, "on", target=link.source)
            elif link.preposition in _NEED_NO_OBJECT:
                self._graph.retract(previous)
                link.target = previous.source
        self._graph.relate(link)
