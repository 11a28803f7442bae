"""`--track mlflow`, through MLflow's own client, which takes its server and experiment from the
environment.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from scotoma.core.errors import InputError, ScotomaError
from scotoma.core.extras import need

if TYPE_CHECKING:
    from scotoma.render.document import Document

_LONGEST_NAME, _LONGEST_SETTING = 250, 500


def open_tracker(name: str | None) -> Mlflow | None:
    if name is not None and name.lower() != "mlflow":
        raise InputError(f'--track takes mlflow, not "{name}"')
    return Mlflow() if name else None


class Mlflow:
    def __init__(self) -> None:
        self._mlflow = need("mlflow", "mlflow")

    def log_report(self, report: Document[Any]) -> None:
        record = report.to_dict()
        metrics = dict(_flat(record["metrics"])) | {"findings": len(record["findings"])}
        metrics |= {name: value for name, value in record["speed"].items() if value is not None}
        settings = {name: record["provenance"].get(name) for name in ("probes", "prompt", "decoding", "seed")}
        settings |= {name: record[name] for name in ("model", "data", "items", "complete")}
        self._log(record["run"], metrics, settings, report)

    def log_comparison(self, comparison: Document[Any]) -> None:
        record = comparison.to_dict()
        metrics = {
            f"{_clean(run)}/{name}": value
            for run in record["runs"]
            for name, value in _flat(row for row in record["metrics"] if row["run"] == run)
        }
        for row in record["differences"]:
            pair = f"{_clean(row['b'])}_minus_{_clean(row['a'])}"
            metrics |= {f"{pair}/{name}": value for name, value in _flat([row | {"value": row["effect"]}])}
        metrics |= {"gate_passed": float(record["gate"]["passed"])} if "gate" in record else {}
        settings = {"runs": record["runs"], "verdict": record.get("verdict")}
        self._log(" against ".join(record["runs"]), metrics, settings, comparison)

    def _log(
        self, name: str, metrics: Mapping[str, float], settings: Mapping[str, Any], page: Document[Any]
    ) -> None:
        mlflow = self._mlflow
        try:
            with mlflow.start_run(run_name=name, nested=mlflow.active_run() is not None):
                mlflow.log_params({key: str(value)[:_LONGEST_SETTING] for key, value in settings.items()})
                mlflow.log_metrics({key[:_LONGEST_NAME]: value for key, value in metrics.items()})
                mlflow.log_text(page.render("html"), "report.html")
        except mlflow.exceptions.MlflowException as error:
            raise ScotomaError(f"the results are stored, but MLflow did not take them: {error}") from error


def _flat(rows: Iterable[Mapping[str, Any]]) -> Iterator[tuple[str, float]]:
    """Such as `mislead.misleading_rate.cue_explicit`."""
    for row in rows:
        if row["value"] is not None:
            levels = (f"{key}_{level}" for key, level in row["by"].items())
            yield ".".join(map(_clean, (row["probe"], row["metric"], *levels))), row["value"]


def _clean(text: str) -> str:
    return re.sub(r"[^\w-]+", "_", text)
