import csv
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scotoma.core.errors import InputError
from scotoma.grading.captions.graphs import scene_graph
from scotoma.grading.captions.graphs.grammar import CLOSED
from scotoma.grading.captions.graphs.lemmas import singular


def graph(text):
    """From "dog,brown; dog,on,bed", with each object's own tuple added."""
    facts = {tuple(fact.strip().split(",")) for fact in text.split(";") if fact.strip()}
    return facts | {fact[:1] for fact in facts} | {fact[2:] for fact in facts if len(fact) == 3}


NOUN_PHRASES = [
    ("Two red and white buses.", "bus,2; bus,red; bus,white"),
    ("a light blue wood bench", "bench,light blue; bench,wooden"),
    ("A black-and-white cat", "cat,black; cat,white"),
    ("three teddy bears", "teddy bear,3"),
    ("a tennis racket and a flower pot", "tennis racket; flower pot"),
    ("an orange on an orange plate", "orange,on,plate; plate,orange"),
    ("the children's knives", "child,have,knife"),
    ("a busy street scene", "street,busy"),
    ("a cat on a table top", "cat,on,table"),
    ("a boy at the horse's side", "boy,at,horse"),
    ("a car door", "car,have,door"),
    ("a snow-covered hill", "snow,cover,hill"),
    ("a large herd of white sheep", "sheep,white"),
    ("a group of men", "man,group of"),
    ("two slices of pizza", "pizza,2; pizza,slice"),
    ("two glasses of wine on a shelf", "glass,2; wine,in,glass; glass,on,shelf"),
    ("the tail of a small plane", "plane,have,tail; plane,small"),
    ("a sandwich, fries and a soda", "sandwich; fry; soda"),
]
CLAUSES = [
    ("A man rides a horse.", "man,ride,horse"),
    ("Two dogs play with a ball", "dog,2; dog,play with,ball"),
    ("the bus is parked at the side of the road", "bus,park on side of,road"),
    ("a lamp to the left of a bed", "lamp,at the left of,bed"),
    ("a cat and a dog lying on a rug", "cat,lay on,rug; dog,lay on,rug"),
    ("a girl in a red coat holding a kite", "girl,wear,coat; coat,red; girl,hold,kite"),
    ("a man wearing a hat and a woman holding a bag", "man,wear,hat; woman,hold,bag"),
    ("a cart being pulled by a horse", "horse,pull,cart"),
    ("a roof covered in moss", "moss,cover,roof"),
    ("a plate with a cake on it", "cake,on,plate"),
    ("a table with a cat sitting on it", "cat,sit on,table"),
    ("a boy with a helmet on", "boy,wear,helmet"),
    ("the rug that a cat is sitting on", "cat,sit on,rug"),
    ("a player trying to catch a ball", "player,catch,ball"),
    ("a tv with a dvd player on top", "dvd player,on top of,tv"),
    ("a dog takes a nap on a couch", "dog,take,nap; dog,on,couch"),
    ("a woman smiles", "woman,smiling"),
    ("the fence is made of metal", "fence,metal"),
    ("a bird and a cat looking at each other", "bird,look at,cat"),
    ("On the desk is a lamp.", "lamp,on,desk"),
    ("a man with a phone in his hand", "man,with,phone; phone,in,hand; man,have,hand"),
    ("a man in red and white next to a horse", "man,next to,horse"),
]
WHAT_MODELS_WRITE = [
    ("The image shows a dog on a couch. It is brown.", "dog,on,couch; dog,brown"),
    ("In this picture we can see a man and a woman. He is holding a cup.", "man,hold,cup; woman"),
    ("There is a table and on the table we can see plates.", "plate,on,table"),
    ("There are some objects on a table.", "table"),
    ("A boy is doing a trick on a ramp.", "boy,do,trick; boy,on,ramp"),
    ("In the background there are trees.", "tree"),
    ("A blurry black and white photo of a train.", "train"),
    ("There is a picture on the wall.", "picture,on,wall"),
    ("The image depicts a kitchen, creating a warm glow.", "kitchen"),
    ('A sign that says "Dog Park" hangs on a fence.', "sign,hang on,fence"),
    ('Caption: "A dog on a bed."', "dog,on,bed"),
    ("There are no people in the room.", "room"),
    ("The man isn’t wearing a helmet.", "man"),
    ("The cat is not chasing the dog.", "cat; dog"),
    ("The bus is not red.", "bus"),
    ("a bike without wheels", "bike"),
    ("A woman holding a large red", "woman"),
    ("A cat on a bed next to the", "cat,on,bed"),
]


@pytest.mark.parametrize(("caption", "expected"), NOUN_PHRASES + CLAUSES + WHAT_MODELS_WRITE)
def test_a_caption_gives_its_graph(caption, expected):
    assert scene_graph(caption) == graph(expected)


@pytest.mark.parametrize(
    "caption",
    [
        *("", " \n", "...", "1234", "😀", "A blurry image of something.", "It is unclear what is shown."),
        *("I'm sorry, I cannot see anything in this image.", "The image is too dark to describe."),
        *("Un perro corre en la playa.", "Ein Hund läuft auf der Wiese.", "Un chat noir sur une table"),
        *("一只狗在草地上", "Собака бежит по траве", "x" * 5000),
    ],
    ids=lambda caption: ascii(caption[:20]),
)
def test_empty_vague_and_foreign_captions_give_nothing(caption):
    assert scene_graph(caption) == set()


def test_what_is_not_text_is_refused():
    with pytest.raises(InputError, match="must be text, not NoneType"):
        scene_graph(None)


WORDS = [
    *sorted(CLOSED),
    *("man", "dogs", "hat", "hand", "red", "two", "sitting", "has", "made", "full", ".") * 15,
]


@settings(max_examples=300, deadline=None, database=None)
@given(st.text() | st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join))
def test_any_text_gives_a_well_formed_graph(caption):
    facts = scene_graph(caption)
    for fact in facts:
        assert len(fact) in (1, 2, 3)
        assert all(slot and slot == slot.strip() for slot in fact)
        assert {fact[:1], fact[2:]} - {()} <= facts


@pytest.mark.parametrize("joint", [" and ", " of ", "'s ", " ", " and a cat near "])
def test_tuples_grow_no_faster_than_the_caption(joint):
    nouns = joint.join(f"item{number}" for number in range(2000))
    assert 0 < len(scene_graph(f"{nouns} on {nouns}")) < 10 * 4000


@pytest.mark.parametrize(("name", "target"), [("random_dev.csv", 0.85), ("train_long_captions.csv", 0.70)])
def test_it_agrees_with_factual(reference_data, name, target):
    def lemmatised(facts):
        return {tuple(" ".join(map(singular, slot.split())) for slot in fact) for fact in facts}

    scores = []
    with (reference_data / "factual" / name).open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            written = ";".join(re.findall(r"\((.*?)\)", row["scene_graph"])).replace(" , is , ", ",")
            ours, theirs = lemmatised(scene_graph(row["caption"])), lemmatised(graph(written))
            scores.append(2 * len(ours & theirs) / (len(ours) + len(theirs)))
    assert sum(scores) / len(scores) >= target
