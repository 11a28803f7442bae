import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def reference_data():
    """Real published data, which the project does not bundle."""
    folder = ROOT / os.environ.get("SCOTOMA_REFERENCE_DATA", "../shared/data")
    if not folder.is_dir():
        pytest.skip(f"no reference data at {folder}; set SCOTOMA_REFERENCE_DATA")
    return folder.resolve()


@pytest.fixture(autouse=True)
def _scratch_working_directory(tmp_path, monkeypatch):
    """Keeps the default workspace out of the checkout."""
    monkeypatch.chdir(tmp_path)
