"""A comparison for a CI system: JUnit XML, and a short summary for a pull request."""

from collections.abc import Iterator
from xml.etree import ElementTree

from scotoma.core.text import printable
from scotoma.features.compare import labels, words
from scotoma.features.compare.result import Compared
from scotoma.features.compare.selectors import root_scores
from scotoma.features.compare.verdicts import Check, Verdict
from scotoma.render.page import Block, Cell, Grid, Page, Point, Points

_MOST_ROWS, _MOST_NOTES = 12, 3


def to_junit(compared: Compared) -> str:
    """A test case for each check of the gate. With no gate, one for each difference, which fails if it is a
    significant loss for the later run.
    """
    cases = list(_cases(compared))
    counts = {name: str(sum(kind == each for _, each, _ in cases)) for name, kind in _COUNTED.items()}
    totals = {"tests": str(len(cases)), "errors": "0", **counts}
    root = ElementTree.Element("testsuites", {"name": "scotoma", **totals})
    runs = " against ".join(each.name for each in reversed(compared.entrants))
    suite = ElementTree.SubElement(root, "testsuite", {"name": _xml(runs), **totals})
    for name, kind, text in cases:
        case = ElementTree.SubElement(
            suite, "testcase", {"classname": "scotoma", "name": _xml(name), "time": "0"}
        )
        if kind:
            ElementTree.SubElement(case, kind, {"message": _xml(text)}).text = _xml(text)
        ElementTree.SubElement(case, "system-out").text = _xml(text)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


_COUNTED = {"failures": "failure", "skipped": "skipped"}


def _xml(text: str) -> str:
    return printable(text).translate({0xFFFE: "\ufffd", 0xFFFF: "\ufffd"})


def _cases(compared: Compared) -> Iterator[tuple[str, str | None, str]]:
    if gate := compared.gate:
        unsure = "failure" if gate.rules.is_strict else "skipped"
        kinds = {Verdict.PASS: None, Verdict.FAIL: "failure", Verdict.INCONCLUSIVE: unsure}
        for check in gate.checks:
            text = words.reason(check, gate)
            yield _name(check, text), kinds[check.verdict], text
        return
    for each in compared.differences:
        if paired := each.paired:
            is_loss = (
                each.holds and paired.effect * (each.figure.better or 0) < 0 and not each.figure.is_control
            )
            yield (
                f"{each.figure.name} ({each.b} against {each.a})",
                "failure" if is_loss else None,
                words.moved(each.figure, paired),
            )


def _name(check: Check, text: str) -> str:
    if check.requirement and check.figure:
        return f"{check.figure.name} {check.requirement.relation} {check.requirement.bound:g}"
    return (
        check.figure.name if check.figure else "changed answers" if check.changed else text.partition(". ")[0]
    )


def summary_page(compared: Compared) -> Page:
    names, gate, blocks = words.short_names(compared), compared.gate, list[Block]()
    if gate and (reasons := [each for each in words.reasons(gate) if each[0] is not Verdict.PASS]):
        blocks.append(Points("Why", [Point(verdict.value, text) for verdict, text in reasons[:_MOST_ROWS]]))
    scores = {figure for board in compared.boards for figure in root_scores(board.scales.all)}
    shown = [each for each in compared.differences if each.paired and (each.holds or each.figure in scores)]
    rows = [
        [
            Cell(
                labels.label(each.figure) + f", {names[each.b]} against {names[each.a]}" * (len(names) > 2),
                is_figure=False,
            ),
            *(Cell(words.value(number, each.figure.scale)) for number in (paired.before, paired.after)),
            Cell(words.signed(paired.effect, each.figure.scale), words.span(paired, each.figure.scale)),
            Cell(words.direction(each), is_figure=False),
        ]
        for each in sorted(
            shown, key=lambda each: (each.figure not in scores, words.direction(each) != "worse")
        )
        if (paired := each.paired)
    ]
    if rows:
        sides = list(names.values()) if len(names) == 2 else ["Before", "After"]
        blocks.append(
            Grid(
                "Accuracy, and what changed significantly",
                ["", *sides, "Change (95% CI)", ""],
                rows[:_MOST_ROWS],
            )
        )
    title = f"Gate, {words.gate_title(gate)}" if gate else words.title(compared)
    lead = [words.change(each, names) for each in compared.changed[:1]]
    return Page(title, "", blocks, compared.notes[:_MOST_NOTES], lead=lead)
