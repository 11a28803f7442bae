"""A metric's printed name, which `--metric` takes too."""

from collections.abc import Collection

from scotoma.core.trials import BASELINE
from scotoma.features.compare.metrics import Figure
from scotoma.probes.draw import DRAW
from scotoma.tasks.captioning.metrics import LABELS

_NAMES = {
    **LABELS,
    "misleading_rate_any": "misleading rate, by any hint",
    "f1": "F1",
    "auc": "AUC",
    "confidence_auc": "confidence AUC",
    "mean_iou": "mean IoU",
}
_PLAIN_KEYS = ("cue", "channel", "mode", "modes", "prompt", "task", "corruption", "style")


def metric_name(figure: Figure) -> str:
    return _NAMES.get(figure.metric, figure.metric.replace("_", " "))


def level_names(figure: Figure, without: Collection[str] = ()) -> str:
    return ", ".join(
        str(level) if key in (*_PLAIN_KEYS, figure.probe) else f"{key} {level}"
        for key, level in figure.levels
        if key not in without
    )


def label(figure: Figure) -> str:
    probe = "" if figure.probe in (BASELINE, DRAW) else figure.probe
    details = ": ".join(filter(None, (probe, level_names(figure))))
    return metric_name(figure) + (details and f" ({details})")
