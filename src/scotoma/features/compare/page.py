"""What the formats for people show, in order."""

from collections.abc import Iterator

from scotoma.features.compare import papers, tables, words
from scotoma.features.compare.presets import AMVICC, MUB
from scotoma.features.compare.result import Compared
from scotoma.features.compare.runs import DRAWING
from scotoma.render.page import Grid, Page, Point, Points


def page(compared: Compared, *, in_terminal: bool = False) -> Page:
    """In a terminal a gate has no leaderboard, or its verdict would scroll away."""
    blocks = list(_blocks(compared, in_terminal and compared.gate is not None))
    runs = ", ".join(each.name for each in compared.entrants)
    return Page(words.title(compared), runs, blocks, compared.notes, words.METHOD, bool(compared.table))


def _blocks(compared: Compared, is_brief: bool) -> Iterator[Points | Grid]:
    names = words.short_names(compared)
    if compared.changed and not compared.table:
        changes, rest = words.changes(compared)
        yield Points("Changed answers", [Point("", *each) for each in changes], rest)
    if gate := compared.gate:
        points = [Point(verdict.value, text) for verdict, text in words.reasons(gate)]
        yield Points(f"Gate, {words.gate_title(gate)}", points)
    if compared.table and compared.table != AMVICC:
        build = papers.mub_tables if compared.table == MUB else papers.seam_tables
        yield from build(compared.boards[0], names, next(iter(compared.fields), None))
        return
    if not compared.table:
        yield tables.runs_table(compared)
    if compared.profile and shows_profile(compared):
        yield Points(
            "Failure modes", [Point("", *each) for each in papers.failure_modes(compared.profile, names)]
        )
        yield from papers.profile_tables(compared.profile, names)
    if compared.table:
        return
    if compared.differences:
        claims = [Point(f"{number}.", *claim) for number, claim in enumerate(words.claims(compared), 1)]
        yield Points("Differences", claims, words.verdict_on_rest(compared))
    if is_brief:
        return
    is_mapped = compared.profile and shows_profile(compared) and "category" not in compared.fields
    for board in compared.boards:
        yield from tables.leaderboard_tables(board, names, "category" if is_mapped else None)
    yield from tables.failure_table(compared)
    yield from tables.speed_table(compared)


def shows_profile(compared: Compared) -> bool:
    """Among understanding runs alone, the leaderboard by category says as much."""
    if compared.table or compared.selectors or compared.gate:
        return compared.table == AMVICC
    return any(each.direction == DRAWING for each in compared.entrants)
