"""What an answer costs in time, tokens and money. It is of the baseline, which is what production would
ask.
"""

import numpy as np

from scotoma.inference.costs import Prices
from scotoma.store.runs import RunRecord
from scotoma.store.tables import root_usage
from scotoma.store.workspace import Workspace


def speed_of(workspace: Workspace, run: RunRecord) -> dict[str, float | None]:
    """Each is None where the back end does not tell."""
    usage = np.array(root_usage(workspace, run), dtype=float).reshape(-1, 3)
    seconds, sent, received = (column[~np.isnan(column)] for column in usage.T)
    median, slow = np.percentile(seconds, [50, 95]).tolist() if len(seconds) else (None, None)
    tokens = [float(each.mean()) if len(each) else None for each in (sent, received)]
    cost = None
    if run.state.prices and any(tokens):
        cost = 1000 * Prices(*run.state.prices).cost(tokens[0] or 0, tokens[1] or 0)
    return {
        "latency_median": median,
        "latency_p95": slow,
        "input_tokens_per_item": tokens[0],
        "output_tokens_per_item": tokens[1],
        "cost_per_1000_items": cost,
    }
