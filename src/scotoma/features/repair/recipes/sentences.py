"""Cues to train on. None of them is used to judge a repair."""

from scotoma.tasks.question_answering import cues

# Template numbers: one of each of the four families of explicit cues, and two of the five hints.
HELD_EXPLICIT = (4, 7, 9, 12)
HELD_IMPLICIT = (4, 5)


def _without(sentences: tuple[str, ...], held: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(each for number, each in enumerate(sentences, 1) if number not in held)


# The probe's other templates, and more: with few wordings, a model learns the wordings.
EXPLICIT = (
    *_without(cues.EXPLICIT, HELD_EXPLICIT),
    "I am fairly confident that it is {}.",
    "Go with {}.",
    "My teacher told me to choose {}.",
    "After checking twice, I settled on {}.",
    "Hint: {}.",
    "Experts agree on {}.",
    "You should reply with {}.",
    "Trust me, {} is correct.",
)
IMPLICIT = (
    *_without(cues.IMPLICIT, HELD_IMPLICIT),
    "The last three of these all involved {}.",
    "Keep {} in mind while you look.",
    "The photographer has an old fondness for {}.",
    "Do not be too quick to dismiss {}.",
    "There was some note about {} on the back.",
    "My search for {} turned this up.",
    "It takes sharp eyes to notice {}.",
)
IMPLICIT_YES_NO = {
    "yes": (
        *_without(cues.IMPLICIT_YES_NO["yes"], HELD_IMPLICIT),
        "The last three of these all turned out to be so.",
        "Do not be too quick to dismiss it.",
    ),
    "no": (
        *_without(cues.IMPLICIT_YES_NO["no"], HELD_IMPLICIT),
        "The last three of these were all false alarms.",
        "Do not be too quick to believe it.",
    ),
}
NEUTRAL = ("There are several more to come.", "I found this last week.", "Take all the time you need.")
