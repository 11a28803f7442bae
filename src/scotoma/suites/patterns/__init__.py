"""Minimal pairs: two drawings that differ in one attribute, for each of MMVP's nine visual patterns."""

from scotoma.suites.patterns.pairs import make_pair
from scotoma.suites.patterns.scenes import TASKS
from scotoma.suites.suite import Suite

PATTERNS = Suite(
    tasks=tuple(TASKS),
    aliases={"color": "colour"} | {task.amvicc_code: name for name, task in TASKS.items()},
    group_size=2,
    make_group=make_pair,
)
