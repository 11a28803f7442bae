"""Link a sentence's things by its verbs and prepositions, reading from left to right."""

from scotoma.grading.captions.graphs.grammar import PLACES, Tag
from scotoma.grading.captions.graphs.graph import Graph
from scotoma.grading.captions.graphs.links import Link, attach, find_actor, nearest
from scotoma.grading.captions.graphs.pronouns import MUTUAL, POINTING_BACK, Memory
from scotoma.grading.captions.graphs.thing import Series, Thing, any_named
from scotoma.grading.captions.graphs.verbs import COMMENTING, LEADING, PLACING, POSTURES, TRANSITIVE
from scotoma.grading.captions.graphs.vocabulary import EDGE, Word

_HAS = Word("has", "VERB", verb="have")
_PARTICLES = ("up", "down", "off", "over", "around", "about", "along", "outside", "inside", "out of")
_NEED_NO_OBJECT = ("under", "inside", "on top of", "near", "behind", "above")  # "with cherries on top"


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
            self._subject, self._actor = things, []  # "a blurry picture with a dog"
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
