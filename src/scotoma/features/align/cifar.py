"""CIFAR-100 and CIFAR-10 as their authors publish them: pickled or binary, unpacked or as an archive."""

import io
import pickle
import tarfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scotoma.core.errors import InputError

_PICTURE_BYTES = 3 * 32 * 32
# Each file of images, the file of its label names, and for a binary one the label bytes before an image.
_LAYOUTS = {
    "test": ("meta", 0),
    "train": ("meta", 0),
    "test.bin": ("fine_label_names.txt", 2),
    "train.bin": ("fine_label_names.txt", 2),
    "test_batch": ("batches.meta", 0),
    "test_batch.bin": ("batches.meta.txt", 1),
}

Labelled = tuple[NDArray[np.uint8], list[str]]  # [pictures, 32, 32, 3], and their labels


def read_cifar(path: Path) -> Labelled | None:
    """None if `path` is none of CIFAR's layouts."""
    try:
        if path.is_file() and path.name.endswith((".tar.gz", ".tgz", ".tar")):
            with tarfile.open(path) as archive:
                members = {PurePosixPath(each.name).name: each for each in archive if each.isfile()}
                found = _read(
                    list(members), lambda name: (archive.extractfile(members[name]) or io.BytesIO()).read()
                )
            if found is None:
                raise InputError(f"{path} is not one of CIFAR's archives; unpack it, and name the folder")
            return found
        if path.is_file() and path.name in _LAYOUTS:
            return _read([path.name], lambda name: (path.parent / name).read_bytes())
        if path.is_dir():
            # torchvision unpacks it one folder down.
            for folder in (path, *sorted(filter(Path.is_dir, path.glob("cifar-10*")))):
                if names := [name for name in _LAYOUTS if (folder / name).is_file()]:
                    return read_cifar(folder / names[0])
        return None
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"cannot read {path} as CIFAR: {error or type(error).__name__}") from error


def _read(present: Sequence[str], read: Callable[[str], bytes]) -> Labelled | None:
    name = next((name for name in _LAYOUTS if name in present), None)
    if name is None:
        return None
    names_file, label_bytes = _LAYOUTS[name]
    if label_bytes:
        names = read(names_file).decode().split()
        records = np.frombuffer(read(name), np.uint8).reshape(-1, label_bytes + _PICTURE_BYTES)
        numbers, pixels = records[:, label_bytes - 1].tolist(), records[:, label_bytes:]
    else:
        meta, batch = _unpickle(read(names_file)), _unpickle(read(name))
        names = list(map(_text, meta.get("fine_label_names") or meta["label_names"]))
        numbers = batch.get("fine_labels") or batch["labels"]
        pixels = np.frombuffer(batch["data"].data, np.uint8)
    return pixels.reshape(len(numbers), 3, 32, 32).transpose(0, 2, 3, 1), [names[each] for each in numbers]


class _Inert:
    """Stands in for a numpy array or type in a pickle. It keeps the raw bytes, and runs nothing."""

    def __init__(self, *arguments: Any) -> None:
        self.data = arguments[0] if arguments else b""

    def __setstate__(self, state: Any) -> None:
        self.data = state[-1]


class _DataOnly(pickle.Unpickler):
    """A pickle can call any function that it names, so it gets none but these."""

    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in (
            "_reconstruct",
            "_frombuffer",
            "ndarray",
            "dtype",
        ):
            return _Inert
        if (module, name) == ("_codecs", "encode"):  # how Python 3 writes bytes in the old protocols
            return lambda text, encoding: text.encode("latin-1")
        raise pickle.UnpicklingError(f"it asks to run {module}.{name}, which is refused")


def _unpickle(data: bytes) -> dict[str, Any]:
    return {_text(key): value for key, value in _DataOnly(io.BytesIO(data), encoding="bytes").load().items()}


def _text(value: bytes | str) -> str:
    return value.decode() if isinstance(value, bytes) else value


_DAMAGE = (
    *(OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, OverflowError, MemoryError),
    *(pickle.UnpicklingError, tarfile.TarError, zlib.error),
)
