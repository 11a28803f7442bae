"""The benchmarks that are known by name, and the grader that each one's own scoring amounts to."""

from __future__ import annotations

import re
from dataclasses import replace

from scotoma.core.items import Item, Kind
from scotoma.grading import ungradable

CHARTQA = "exact:relaxed=chartqa"
MATHVISTA = "number:precision=key"
_CONTAINS = "exact:match=contains"

# By the start of a name, as VLMEvalKit, lmms-eval and Inspect write it, in lower case.
_RULES = {
    r"chartqa(?!_?pro)": CHARTQA,
    r"textvqa|vqa_?v2|ok_?vqa|vizwiz": "vqa",
    r"docvqa|infovqa|infographics?vqa|st_?vqa": "anls",
    r"ocrbench(?!_?v2)": _CONTAINS,
    r"mathvista": MATHVISTA,
}
_OTHERS = (
    r"mm(?:bench|e|star|mu|vet|vp|t-bench|longbench)|ccbench|seed_?bench|scienceqa|ai2d|pope|hallusion|amber"
    r"|blink|realworldqa|math(?:vision|verse)|wemath|cv-?_?bench|charxiv|gqa|ocrvqa|ocrbench|chartqa"
    r"|llavabench|coco|a-?_?okvqa|muirbench|logicvista|dynamath|vstarbench|hrbench|q-bench|tablevqa"
)
_MODEL_AND_BENCHMARK = re.compile(rf"(.+?)_((?:{'|'.join((_OTHERS, *_RULES))})(?![a-z]).*)", re.IGNORECASE)


def rule_of(benchmark: str) -> str | None:
    return next((rule for start, rule in _RULES.items() if re.match(start, benchmark, re.IGNORECASE)), None)


def split_name(stem: str) -> tuple[str, str]:
    """MODEL_BENCHMARK as its two parts. Both may hold underscores, so it takes a benchmark that we know."""
    match = _MODEL_AND_BENCHMARK.fullmatch(stem)
    return (match[1], match[2]) if match else ("", stem)


def with_rule(item: Item, rule: str | None) -> Item:
    """The item with this as its default grader, if it names none and the rule suits its kind of answer."""
    if not rule or item.own_grader or item.kind is not Kind.OPEN or item.answer is None:
        return item
    if (rule == _CONTAINS and "HME100k" in item.metadata.values()) or (
        rule == _CONTAINS and item.category == "Handwritten Mathematical Expression Recognition"
    ):
        rule = "exact:match=formula"
    elif rule == "vqa" and not isinstance(item.answer, tuple):
        return item
    ruled = replace(item, grader=rule, default_grader=rule)
    return item if ungradable(ruled) else ruled
