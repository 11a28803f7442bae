import pytest

from scotoma.grading.captions.graphs.lemmas import ing_form, plural, singular, verb_form
from scotoma.grading.captions.graphs.verbs import NOUN_VERBS, PLAIN_VERBS


@pytest.mark.parametrize(
    "pair",
    [
        *(
            "dog dogs",
            "bench benches",
            "puppy puppies",
            "cookie cookies",
            "tie ties",
            "toy toys",
            "bus buses",
        ),
        *("woman women", "human humans", "shelf shelves", "ski skis", "dress dresses", "vase vases"),
        *("sheep sheep", "scissors scissors"),
    ],
)
def test_nouns_go_both_ways(pair):
    one, many = pair.split()
    assert (singular(many), singular(one), plural(one)) == (one, one, many)


@pytest.mark.parametrize(
    ("word", "verb", "form"),
    [
        ("sitting", "sit", "ING"),
        ("lying", "lie", "ING"),
        ("staring", "stare", "ING"),
        ("taped", "tape", "PAST"),
        ("worn", "wear", "PAST"),
        ("carries", "carry", "THIRD_PERSON"),
        ("watches", "watch", "THIRD_PERSON"),
        ("inflating", "inflate", "ING"),  # these three are in no list
        ("skidding", "skid", "ING"),
        ("tangled", "tangle", "PAST"),
    ],
)
def test_a_verb_form_gives_its_lemma(word, verb, form):
    assert verb_form(word) == (verb, form)


def test_every_listed_verb_is_found_again_from_its_ing_form():
    assert [verb for verb in PLAIN_VERBS | NOUN_VERBS if verb_form(ing_form(verb)) != (verb, "ING")] == []
