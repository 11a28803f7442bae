import os
import signal
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# A shell starts background jobs with Ctrl-C ignored, and every process that a test starts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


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
