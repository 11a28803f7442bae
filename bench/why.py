"""How often `scotoma why` names a planted cause, and how often it invents one for a model that fails at
random.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))  # the scenes are the tests' own

import scotoma
from tests.support.planted_causes import CAUSES, flawed, planted_items


def explain(cause: str, count: int) -> list[dict]:
    model, items = flawed(cause), planted_items(cause, count, seed=1)[0]
    with tempfile.TemporaryDirectory() as workspace:
        run = scotoma.run(items, model, [], workspace=workspace, allow_unread=True)
        found = scotoma.why(run, model=model, limit=count).to_dict()["items"]
    requests = sum(each["requests"] for each in found) / len(found)
    print(
        f"{cause}: {dict(Counter(each['cause'] for each in found))}, {requests:.0f} requests each", flush=True
    )
    return found


if __name__ == "__main__":
    planted = [(cause, each) for cause in CAUSES for each in explain(cause, 30)]
    share = sum(each["cause"] == cause for cause, each in planted) / len(planted)
    requests = sum(each["requests"] for _, each in planted) / len(planted)
    chance = [*explain("noise", 150), *explain("hash", 150)]
    invented = sum(each["cause"] not in ("noise", "unexplained") for each in chance) / len(chance)
    print(
        f"Planted cause: {share:.1%} of {len(planted)}, in {requests:.1f} requests. Invented: "
        f"{invented:.1%} of {len(chance)}"
    )
    sys.exit(share < 0.9 or requests > 40 or invented > 0.05)
