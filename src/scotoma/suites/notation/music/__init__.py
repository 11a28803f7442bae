"""Tunes, in ABC notation and on a staff."""

from scotoma.suites.notation.domain import Domain
from scotoma.suites.notation.music import forms, measures, notes, rhythm
from scotoma.suites.notation.music.questions import MusicTask

MUSIC = Domain(
    name="music",
    notation_kind="ABC",
    tasks={
        "notes": MusicTask("notes", notes.composed, notes.excerpted),
        "measures": MusicTask("measures", measures.composed, measures.excerpted),
        "forms": MusicTask("forms", forms.composed, forms.excerpted),
        "rhythm": MusicTask("rhythm", rhythm.composed, rhythm.excerpted),
    },
)
