"""Cut a caption into English sentences, and those into words and set phrases."""

import re
from collections.abc import Iterator
from itertools import pairwise

from scotoma.grading.captions.graphs.grammar import CLOSED, FILLERS, FOREIGN, PLACES, PREPOSITIONS
from scotoma.grading.captions.graphs.kinds import NAMES
from scotoma.grading.captions.graphs.lemmas import plural
from scotoma.grading.captions.graphs.lists import spellings
from scotoma.grading.captions.graphs.qualities import COLOURS, DESCRIBING_NOUNS

_LONGEST_WORD = 30
_TOKEN = re.compile(r"\d+(?:[.:,]\d+)+|[^\W_]+(?:-[^\W_]+)*|(?<=\w)'s\b|(?<= )'s\b|(?<=s)'|[,&.!?;:\n。]")
# Most captions are one sentence of plain words, which only needs to be split at its spaces.
_PLAIN_SENTENCE = re.compile(rf"((?: *+(?!cannot)[a-z]{{1,{_LONGEST_WORD}}}+\b)++)[ .\n]*+")
_STOPS = frozenset(".!?;:\n。")
_LATIN = re.compile(r"[ -ɏ]+")
# What a sign says is not in the scene: 'a sign that reads "Dog Park"'.
_QUOTED = re.compile(r'\b(?:(says?|saying|reads?|reading)|(words?|text|letters))[ ,:]{1,3}"[^"\n]{1,120}"')
_MISSPELT_ITS = re.compile(r"(ing|\b(?:in|on|at|of|with|under|over|by|to|from|near|has|up)) it ?'s\b")
_CONTRACTED = re.compile(
    r"\b(?:can't|cannot|won't)|n't\b|'(?:re|m|ve|ll|d)\b|\b(it|there|that|he|she|here|what|who) ?'s\b"
)
_PLAIN_SIGNS = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "/": "&", "(": ",", ")": ",", "—": ","})

_RESPELT = spellings("""
    t-shirt=tshirt,t_shirt,tee_shirt,tee-shirt  t-shirts=tshirts,t_shirts,tee_shirts  wetsuit=wet_suit
    wetsuits=wet_suits  cellphone=cell_phone  cellphones=cell_phones  sidewalk=side_walk
    surfboard=surf_board  surfboards=surf_boards  skateboard=skate_board  skateboards=skate_boards
    snowboard=snow_board  skateboarder=skate_boarder  snowboarder=snow_boarder  skateboarding=skate_boarding
    snowboarding=snow_boarding  countertop=counter_top  laptop=lap_top  bathtub=bath_tub  airplane=air_plane
    motorcycle=motor_cycle  motorcycles=motor_cycles  toothbrush=tooth_brush  sunglasses=sun_glasses
    eyeglasses=eye_glasses  necktie=neck_tie  backpack=back_pack  suitcase=suit_case  baseball=base_ball
    double_decker=double-decker  multi-colored=multi_colored,multi_color,multi-color  closeup=a_close_up
    middle-aged=middle_aged  headband=head_band  sweatshirt=sweat_shirt  windshield=wind_shield
    not=isnt,arent,dont,doesnt,cant  bathroom=bath_room  bedroom=bed_room  motorbike=motor_bike
    new=brand_new  flat-screen=flat_screen  two-story=two_story,2_story  person=someone,somebody
    off-white=off_white
    doorway=door_way  hallway=hall_way  walkway=walk_way  runway=run_way  highway=high_way
    crosswalk=cross_walk  sailboat=sail_boat  hillside=hill_side  shower=walk_in_shower,walk-in_shower
""")

# Each place after each preposition: "at the top of", "on top of", "in the middle of".
PLACE_PHRASES = {
    f"{lead}{article} {place} of": usual
    for place, usual in PLACES.items()
    for lead in ("on", "at", "in", "to", "along", "by", "off to")
    for article in ("", " the")
} | PREPOSITIONS


_PHRASES = {*CLOSED, *FILLERS, *PLACE_PHRASES, *_RESPELT, *DESCRIBING_NOUNS, *NAMES, *map(plural, NAMES)}


def _index_phrases() -> dict[tuple[str, str], list[int]]:
    """The lengths of the set phrases that start with two words, the longest first."""
    lengths: dict[tuple[str, str], set[int]] = {}
    for parts in (phrase.split() for phrase in _PHRASES if " " in phrase):
        lengths.setdefault((parts[0], parts[1]), set()).add(len(parts))
    return {start: sorted(found, reverse=True) for start, found in lengths.items()}


_PHRASE_LENGTHS = _index_phrases()


def sentences(caption: str) -> Iterator[list[str]]:
    text = caption.lower()
    if plain := _PLAIN_SENTENCE.fullmatch(text):
        if _is_english(tokens := plain[1].split()):
            yield _join_phrases(tokens)
        return
    tokens = []
    for token in [*_TOKEN.findall(_tidy(text)), "."]:
        if token not in _STOPS:
            tokens += _split_joined(token) if "-" in token else ["'s" if token == "'" else token]
        elif tokens:
            if _is_english(tokens):
                yield _join_phrases([t for t in tokens if len(t) <= _LONGEST_WORD and _LATIN.fullmatch(t)])
            tokens = []


def _tidy(text: str) -> str:
    text = text.replace(" w/", " with ").replace("``", '"').replace("''", '"').translate(_PLAIN_SIGNS)
    if '"' in text:
        text = _QUOTED.sub(lambda found: found[2] or f"{found[1]} something", text)
    if "'" in text or "cannot" in text:
        text = _CONTRACTED.sub(_spell_out, _MISSPELT_ITS.sub(r"\1 its", text))
    return text


def _spell_out(found: re.Match[str]) -> str:
    if found[1]:
        return f"{found[1]} is"
    return " not" if found[0].endswith("t") else " are" if found[0] in ("'re", "'m") else ""


def _split_joined(token: str) -> list[str]:
    """Hyphens that only bind a phrase are dropped: "black-and-white", "snow-covered", "hot-dog"."""
    parts = token.split("-")
    if token in COLOURS or token in _RESPELT:
        return [token]
    bound = parts[-1] in COLOURS or parts[-1] in ("covered", "colored", "filled") or " ".join(parts) in NAMES
    return parts if bound else [token]


def _is_english(tokens: list[str]) -> bool:
    if FOREIGN.isdisjoint(tokens) and "".join(tokens).isascii():
        return True
    foreign = sum(token in FOREIGN or not token.isascii() for token in tokens)
    # "a", "in", "no" and the like are words of other languages too, so short words count for half.
    return foreign < sum(1 + (len(t) > 2) for t in tokens if t in CLOSED and t != ",") / 1.5


def _join_phrases(tokens: list[str]) -> list[str]:
    joined: list[str] = []
    done = 0
    for at, start in enumerate(pairwise(tokens)):
        if start in _PHRASE_LENGTHS and at >= done:
            for length in _PHRASE_LENGTHS[start]:
                if (phrase := " ".join(tokens[at : at + length])) in _PHRASES:
                    joined += [*tokens[done:at], phrase]
                    done = at + length
                    break
    joined += tokens[done:]
    return joined if _RESPELT.keys().isdisjoint(joined) else [_RESPELT.get(word, word) for word in joined]
