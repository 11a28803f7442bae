import pytest

from scotoma.features.compare import result
from scotoma.features.compare.formats import to_dict
from scotoma.features.compare.selectors import Selector


@pytest.fixture
def compare():
    """Simulated runs, as the JSON gives their comparison."""

    def compared(*entrants, metric=(), **settings):
        return to_dict(result.compare(entrants, [Selector.parse(each) for each in metric], **settings))

    return compared
