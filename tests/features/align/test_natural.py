import os
import pickle
import struct
import tarfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from scotoma.core.errors import InputError
from scotoma.features.align.natural import read_natural

NAMES = ["apple", "maple_tree", "whale"]
NUMBERS = [0, 1, 2, 0, 0, 0]
PIXELS = np.random.default_rng(0).integers(0, 256, (6, 32, 32, 3), np.uint8)
PLANES = PIXELS.transpose(0, 3, 1, 2).reshape(6, -1)


def folders(root="pictures"):
    for row, number in enumerate(NUMBERS):
        path = Path(root, NAMES[number], f"{row}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(PIXELS[row]).save(path)
    return Path(root).parts[0]


def table(header="file,Label"):
    folders()
    rows = [f"pictures/{NAMES[number]}/{row}.png,{NAMES[number]}" for row, number in enumerate(NUMBERS)]
    Path("labels.csv").write_text("\n".join([header, *rows]))
    return "labels.csv"


def hub_parquet():
    import datasets

    features = {"img": datasets.Image(), "coarse_label": datasets.ClassLabel(names=["thing"])}
    features["fine_label"] = datasets.ClassLabel(names=NAMES)
    columns = {"img": list(map(Image.fromarray, PIXELS)), "coarse_label": [0] * 6, "fine_label": NUMBERS}
    datasets.Dataset.from_dict(columns, datasets.Features(features)).to_parquet("test.parquet")
    return "test.parquet"


def pickled(protocol=2):
    folder = Path("data/cifar-100-python")
    folder.mkdir(parents=True)
    (folder / "meta").write_bytes(pickle.dumps({"fine_label_names": NAMES}, protocol))
    (folder / "train").write_bytes(pickle.dumps({b"data": PLANES, b"fine_labels": NUMBERS}, protocol))
    return str(folder)


def pickled_by_python_2():
    """Opcode for opcode as the published files are, whose strings are bytes."""
    array = (
        b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R(K\x01K\x06M\x00\x0c\x86"
        b"cnumpy\ndtype\nU\x02u1K\x00K\x01\x87R(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb\x89T"
    )
    array += struct.pack("<i", PLANES.size) + PLANES.tobytes() + b"tb"
    labels = b"](" + b"".join(b"K" + bytes([number]) for number in NUMBERS) + b"e"
    path = Path(pickled(), "train")
    path.write_bytes(b"\x80\x02}(U\x04data" + array + b"U\x0bfine_labels" + labels + b"u.")
    return str(path)


def archive():
    with tarfile.open("cifar-100-python.tar.gz", "w:gz") as file:
        file.add(pickled(protocol=5), "cifar-100-python")
    return file.name


def binary():
    Path("fine_label_names.txt").write_text("\n".join(NAMES) + "\n\n")
    Path("test.bin").write_bytes(np.column_stack([[2] * 6, NUMBERS, PLANES]).astype(np.uint8).tobytes())
    return "."


LAYOUTS = {
    **{each.__name__: each for each in (folders, table, hub_parquet, pickled, pickled_by_python_2)},
    **{"archive": archive, "binary": binary, "split_folders": lambda: folders("set/train")},
    "torchvision_root": lambda: Path(pickled(protocol=4)).parent,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_its_pictures_with_their_own_labels(layout):
    found = read_natural(LAYOUTS[layout](), None, 10, seed=0)
    texts = ["apple apple apple", "maple tree maple tree maple tree", "whale whale whale"]
    expected = {PIXELS[row].tobytes(): texts[number] for row, number in enumerate(NUMBERS)}
    assert {pair.picture.open().tobytes(): pair.text for pair in found} == expected


def test_a_sample_is_seeded_and_spread_over_the_labels():
    source = folders()
    samples = [read_natural(source, None, 4, seed) for seed in range(6)]
    assert all(sorted(Counter(pair.text for pair in each).values()) == [1, 1, 2] for each in samples)
    assert samples[0] == read_natural(source, None, 4, 0) and len(set(map(frozenset, samples))) > 1


def test_a_pickle_that_would_run_something_is_refused():
    class Errand:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    folder = pickled()
    Path(folder, "train").write_bytes(pickle.dumps({"data": Errand()}))
    with pytest.raises(InputError, match="mkdir, which is refused"):
        read_natural(folder, None, 3, 0)
    assert not Path("ran").exists()


@pytest.mark.parametrize("size", [0, 1, 40, 9000])
def test_a_cut_cifar_file_is_named(size):
    path = Path(pickled(), "train")
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(InputError, match="train as CIFAR"):
        read_natural(path, None, 3, 0)


def test_labels_that_are_missing_or_numbers_are_refused():
    with pytest.raises(InputError, match="--control-label"):
        read_natural(table("file,species"), None, 3, 0)
    assert len(read_natural("labels.csv", "species", 3, 0)) == 3
    with pytest.raises(InputError, match="numbers for labels"):
        read_natural([{"image": Image.fromarray(PIXELS[0]), "label": 4}], None, 3, 0)
    with pytest.raises(InputError, match="folder named after its label"):
        read_natural("pictures/apple", None, 3, 0)
    with pytest.raises(InputError, match="has no rows"):
        read_natural([], None, 3, 0)
