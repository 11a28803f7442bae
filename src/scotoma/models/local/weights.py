"""Pin down a model's or an adapter's weights without loading them."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from scotoma.core.errors import ModelError
from scotoma.core.hashing import content_key

REPLY_SHAPING = {".safetensors", ".bin", ".json", ".jinja", ".model", ".txt", ".tiktoken", ".py"}
PIPELINE_FILE = "model_index.json"
TRAINING_STATE = {"trainer_state.json", "training_args.bin", "optimizer.bin", "scheduler.bin"}


@dataclass(frozen=True)
class Weights:
    source: str  # a folder or a hub id
    commit: str | None  # for a hub id: the revision to load
    fingerprint: str

    def read(self, name: str) -> bytes | None:
        return path.read_bytes() if (path := self.file(name)) else None

    def file(self, name: str) -> Path | None:
        """One of its small files, or None if it has no such file."""
        if self.commit is None:
            path = Path(self.source, name)
            return path if path.is_file() else None
        from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

        known = try_to_load_from_cache(self.source, name, revision=self.commit)
        if known is not None:  # a path, or the cache's note that there is no such file
            return Path(known) if isinstance(known, str) else None
        try:
            return Path(hf_hub_download(self.source, name, revision=self.commit))
        except errors.EntryNotFoundError:
            return None
        except Exception as error:
            raise ModelError(f"the Hugging Face hub did not give {name} of {self.source}: {error}") from error


def find_weights(source: str, revision: str | None, config_file: str, nested: bool = False) -> Weights:
    """A folder is known by its files' bytes, and a hub id by the commit that its revision names today.

    A `nested` model has a subfolder for each of its parts.
    """
    folder = Path(source).expanduser()
    if folder.is_dir():
        if not (folder / config_file).is_file():
            is_pipeline = (folder / PIPELINE_FILE).is_file()
            advice = f"; it is an image generator, so write diffusers:{source}" if is_pipeline else ""
            raise ModelError(f"the folder {source} has no {config_file}{advice}")
        return Weights(str(folder), None, "sha256:" + _hash_folder(folder, nested))
    if source.startswith((".", "/", "~")) or folder.exists() or source.count("/") > 1:
        raise ModelError(f"there is no model folder {source}")
    commit = _resolve_commit(source, revision, config_file)
    return Weights(source, commit, f"{source}@{commit}")


def _hash_folder(folder: Path, nested: bool) -> str:
    files = sorted(
        path
        for path in [*folder.iterdir(), *(folder.glob("[!.]*/*") if nested else ())]
        if path.is_file() and path.suffix in REPLY_SHAPING and path.name not in TRAINING_STATE
    )
    with ThreadPoolExecutor() as pool:
        names = [path.relative_to(folder).as_posix() for path in files]
        return content_key(names, list(pool.map(hash_file, files)))


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _resolve_commit(repository: str, revision: str | None, config_file: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        # Offline, this falls back on the cached copy. Its folder is named after the commit.
        return Path(hf_hub_download(repository, config_file, revision=revision)).parent.name
    except Exception as error:
        cause = str(error).strip().splitlines()[0] if str(error).strip() else type(error).__name__
        raise ModelError(
            f'"{repository}" is no folder here, and the Hugging Face hub did not give it ({cause}). '
            "Check the name; a gated or private model needs `hf auth login`."
        ) from error
