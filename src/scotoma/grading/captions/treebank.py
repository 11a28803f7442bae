"""Penn Treebank tokens in lower case and without punctuation, which is what COCO's caption metrics count."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain

_ASSIMILATIONS = {
    "cannot": 3,
    "gonna": 3,
    "gotta": 3,
    "wanna": 3,
    "lemme": 3,
    "gimme": 3,
}  # where each splits
_ABBREVIATIONS = """
    jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thurs fri
    ala ariz calif colo conn ct dak fla ga ind kan kans ky md mich minn mo mont neb nev okla penn tenn va
    vt wis wyo inc co cos corp pty ltd plc rt bancorp dept assn univ intl sys bros mfg natl tel est ext sq ft
    etc al seq vs cf jr sr esq ph.d ed.d blvd rd ave bldg st ste mt mr mrs ms dr drs prof profs sen sens
    rep reps atty lt col gen messrs gov govs adm rev maj sgt cpl pvt capt pres lieut hon brig cmdr pfc spc
    supt det mme mlle
"""
_BEFORE_A_NUMBER = "no|nos|ca|fig|figs|prop|art|pp|op"
_OPENERS = (
    "A|About|After|An|As|At|But|He|Her|Here|However|If|In|It|Many|More|Now|Once|One|Other|Our|She|Since|So|"
    "Some|Such|That|The|Their|Then|There|These|They|This|We|What|When|While|Yet|You"
)
_STATES_THAT_ARE_WORDS = "Ark|Del|Ill|La|Mass|Miss|Ore|Pa|Tex|Wash"

_LETTER = r"(?:[^\W\d_²³¹¼-¾⁰-₉⅐-⅞]|[\u0300-\u036f\u0900-\u0963\u0e31-\u0e4e])"
_ALNUM = rf"(?:{_LETTER}|\d)"
_WORD = rf"{_LETTER}{_ALNUM}*+(?:[.!?]{_LETTER}{_ALNUM}*+)*+"
_PART = rf"(?:[dDoOlL]['’]{_ALNUM})?{_ALNUM}++"
_COMPOUND = rf"{_PART}(?:[-_\u2010\u2011]{_PART})*+"
_SLASHED = r"[A-Za-z0-9]++(?:-[A-Za-z]++){0,2}"
_CLITIC = r"['’](?i:[msd]|re|ve|ll)"
_NOT = r"(?i:n['’]t)"
_ABBREVIATED = re.compile(
    rf"(?:(?i:{'|'.join(map(re.escape, _ABBREVIATIONS.split()))})|{_STATES_THAT_ARE_WORDS}"
    r"|[A-Za-z](?:\.[A-Za-z])*)\."
)

# The rule that matches the most wins, or the first of those. What follows a group counts towards that, but
# is left for the next token.
_RULES = (
    r"</?[A-Za-z][\w:.-]*+/?>",
    r"(?i:c\+\+|[cf]#)",
    rf"({_WORD}){_CLITIC}",
    rf"([A-Za-z]*[A-MO-Za-mo-z]){_NOT}",
    _WORD,
    r"['’](?i:n['’]|n$|em|[2-9]0s|till?|cause|\d\d$)",
    r"(?i:[ldj]['’]|(?:dunkin|somethin|ol)['’]|c'mon|e'er|s'mores|ev'ry|li'l|nat'l|cont'd\.?|o['’]o)",
    rf"[A-HJ-XZn]['’]{_LETTER}{{2,}}|{_LETTER}+[aeiouyAEIOUY]['’][aeiouA-Z]{_LETTER}*",
    rf"([yY]['’]){_LETTER}",
    r"('[tT])(?i:is|was)",
    r"""https?://[^"<>|()]+[^"<>|.!?(){},-]""",
    r"""[A-Za-z0-9][^"<>|()@]*+@(?:[^"<>|().]+\.)*[^"<>|().]+""",
    rf"@[A-Za-z_]\w*|#{_WORD}",
    rf"({_CLITIC}|{_NOT})(?:[^A-Za-z]|$)",
    r"\d{1,2}[-/]\d{1,2}[-/]\d{2,4}",
    r"[-+]?(?:\d*+(?:[.:,]\d++)++|\d++)",
    r"(?:\d{1,4}-)?\d{1,4}/\d{1,4}",
    r"[A-Z]*\$",
    _ABBREVIATED.pattern,
    rf"((?i:{_BEFORE_A_NUMBER})\.)\d",
    rf"((?:{_WORD}|{_COMPOUND})\.)[,;:]",
    r"[A-Za-z0-9][A-Za-z0-9.,]*+(?:-(?:[A-Za-z](?:\.[A-Za-z])+\.|[A-Za-z0-9]++))++",
    _COMPOUND,
    r"[A-Z]++(?:[+&][A-Z]++)++",
    rf"{_SLASHED}(?:/{_SLASHED}){{1,2}}",
    r"([<>]?[:;=][-o*']?[()DPdpO\\{@|\[\]])(?:[^A-Za-z]|$)",
    r"[?!]+|\*+|_+|#+|@+|-+|\.{3,}|<<|>>|[⁰¹²³⁴-⁹]+|[₀-₉]+",
)
_SPELLINGS = str.maketrans(
    {"(": "-lrb-", ")": "-rrb-", "¢": "cents", "£": "#", "€": "$"}
    | {"¼": "1/4", "½": "1/2", "¾": "3/4", "⅓": "1/3", "⅔": "2/3"}
)
# COCO's scripts mean to drop brackets too, but lower the case first, and so miss them.
_BRACKETS = {"[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-"}
_DROPPED = re.compile(r"""[?!,:;"'`‘’“”«»‹›–—―…\u2010-\u2012]|\.+|-{1,4}|[\ufe00-\ufe0f\ufffd]""")
_ENTITIES = {"&amp;": "&", "&quot;": '"', "&apos;": "'", "&lt;": "<", "&gt;": ">", "&nbsp;": " "}
_ENTITY = re.compile("|".join(_ENTITIES))
# Two rules look past a space. The stop of "plan B. The" ends a sentence, and that of "No. 5" does not.
_LETTER_THAT_ENDS = re.compile(rf"\.(?<=(?<![\w.])[A-Za-z]\.)(?=\s*$|\s+(?:{_OPENERS})\s)")
_NUMBERED = re.compile(rf"\b((?i:{_BEFORE_A_NUMBER})\.) (?=\d)")
# A longer run without a space is no word, and is cut so that the rules stay quick.
_LONGEST_RUN = 200


def tokenize(text: str) -> list[str]:
    if "&" in text:
        text = _ENTITY.sub(lambda entity: _ENTITIES[entity[0]], text)
    if "." in text:
        text = _LETTER_THAT_ENDS.sub("", text)
        text = _NUMBERED.sub(r"\1", text) if ". " in text else text
    return list(chain.from_iterable(map(_tokens_of, text.split())))


@lru_cache(maxsize=65_536)
def _tokens_of(run: str) -> tuple[str, ...]:
    """The tokens of a run of characters between spaces."""
    word = run[:-1] if run.endswith((".", ",")) and not _ABBREVIATED.fullmatch(run) else run
    plain = word.isascii() and word.isalpha()  # as nearly all are, which then need none of the rules
    pieces = (run[start : start + _LONGEST_RUN] for start in range(0, len(run), _LONGEST_RUN))
    tokens: list[str] = []
    for token in [word] if plain else (token for piece in pieces for token in _split(piece)):
        lower = token.lower()
        cut = _ASSIMILATIONS.get(lower)
        tokens += (lower[:cut], lower[cut:]) if cut else (lower,)
    return tuple(tokens)


def _split(run: str) -> Iterator[str]:
    run = run.replace("\u00ad", "")
    position = 0
    while position < len(run):
        matches = filter(None, (rule.match(run, position) for rule in _compiled()))
        best = max(matches, key=re.Match.end, default=None)
        token = best[best.lastindex or 0] if best else run[position]
        position += len(token)
        if re.fullmatch(f"{_CLITIC}|{_NOT}", token):
            yield token.replace("’", "'")
        elif (best or (token.isprintable() and token <= "\uffff")) and not _DROPPED.fullmatch(token):
            yield _BRACKETS.get(token) or token.translate(_SPELLINGS)


@cache
def _compiled() -> tuple[re.Pattern[str], ...]:
    return tuple(map(re.compile, _RULES))
