import os
import subprocess
import sys
from itertools import islice
from random import Random

import numpy as np
import pytest
from rdkit import Chem

from scotoma.suites.notation.chemistry import CHEMISTRY
from scotoma.suites.notation.chemistry.drawing import draw
from scotoma.suites.notation.chemistry.features import FEATURES
from tests.support.guessers import ceiling, guess
from tests.support.molecule_oracle import right_options


@pytest.mark.parametrize("task", CHEMISTRY.tasks)
def test_keys_are_right_and_the_options_do_not_tell(task):
    questions = list(islice(CHEMISTRY.tasks[task](Random(0), []), 250))
    assert len({question.notation for question in questions}) == 250
    for question in questions:
        assert right_options(task, question) == [question.key], question
    accuracies = guess(questions)
    assert max(accuracies.values()) <= ceiling(250), accuracies


def test_the_stream_ignores_the_hash_seed_and_rdkit_waits_for_it():
    script = """
import sys, itertools, random
from scotoma.suites.notation.chemistry import CHEMISTRY, supply
assert "rdkit" not in sys.modules
supply.BATCH = 120
for task in ("carbon", "caption"):
    for each in itertools.islice(CHEMISTRY.tasks[task](random.Random(3), []), 10):
        print(each.text, each.notation, each.options, each.key)
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second and first.count(b"\n") == 20


def test_pictures_hold_no_text_and_the_turned_one_is_upside_down():
    usual, turned = (draw("CCCCC1CCC(C)(C)C1", style) for style in (None, "turned"))
    assert usual.info == turned.info == {}
    ink, turned_ink, turned_back = (
        np.asarray(picture.convert("L")) < 200 for picture in (usual, turned, turned.rotate(180))
    )
    assert (ink & turned_back).sum() > 0.7 * ink.sum() > 2 * (ink & turned_ink).sum()


@pytest.mark.parametrize(
    ("smiles", "name", "count"),
    [
        ("c1ccc2ccccc2c1", "ring", 2),
        ("C1CC2CCC1C2", "ring", None),  # bridged
        ("c1ccc2CCCc2c1", "benzene ring", 1),
        ("c1ccc2ccccc2c1", "benzene ring", None),
        ("O=C1C=CC(=O)C=C1", "benzene ring", None),
        ("CC(=O)OC", "ester group", 1),
        ("CC(=O)O", "ester group", 0),
        ("CNC(=O)OC", "ester group", None),  # a carbamate
        ("CC(=O)OC(C)=O", "ester group", None),  # an anhydride
        ("CC(=O)NC", "amide group", 1),
        ("CNC(=O)NC", "amide group", None),  # a urea
        ("O=C1CCC(=O)N1", "amide group", None),  # an imide
    ],
)
def test_a_count_that_chemists_could_dispute_is_never_asked(smiles, name, count):
    [feature] = [feature for feature in FEATURES if feature.name == name]
    assert feature.count(Chem.MolFromSmiles(smiles)) == count
