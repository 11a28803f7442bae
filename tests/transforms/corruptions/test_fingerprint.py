import subprocess
import sys

import pytest

from scotoma.transforms.corruptions.fingerprint import fingerprint

MODULE = """
import functools, numpy
STRENGTH, NAMES, TABLE, UNUSED = 10, {"a", "b", "c"}, numpy.arange(4), 100

@functools.cache
def helper(depth):
    return helper(depth - 1) if depth else 20

class Lens:
    def __init__(self, power):
        self.power = power
    def bend(self):
        return self.power + 30

LENS = Lens(40)

def make(offset):
    def mine(image, severity, rng, gain=50, *, bias):
        return [helper(x) * STRENGTH + 60 for x in TABLE], NAMES, LENS.bend(), offset
    return mine

function = functools.partial(make(70), bias=80)
"""


def version(code):
    module = {"__name__": "users"}
    exec(code, module)
    return fingerprint(module["function"])


@pytest.mark.parametrize("part", ["10,", "20", "30", "40", "50", "60", "70", "80", "(4)"])
def test_whatever_the_function_uses_changes_it(part):
    assert version(MODULE.replace(part, part.replace("0", "1").replace("4)", "5)"))) != version(MODULE)


def test_comments_and_the_rest_of_the_module_do_not():
    assert version("# a note\n\n" + MODULE.replace("100", "200")) == version(MODULE)


def test_it_is_the_same_in_another_process():
    code = f"{MODULE}\nfrom scotoma.transforms.corruptions.fingerprint import *\nprint(fingerprint(function))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == version(MODULE)
