import logging

import pytest


@pytest.fixture
def warnings(caplog, monkeypatch):
    """What has been warned of so far, as one text."""
    monkeypatch.setattr(logging.getLogger("scotoma"), "propagate", True)
    return lambda: "\n".join(caplog.messages)


@pytest.fixture
def figure():
    def find(run, probe, metric, **by):
        rows = run.report().to_dict()["metrics"]
        (row,) = (row for row in rows if (row["probe"], row["metric"], row["by"]) == (probe, metric, by))
        return row

    return find
