"""A dry run's plan, for a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from scotoma.core.text import plural
from scotoma.engine.dry_run import DryRun
from scotoma.render.layout import plain
from scotoma.render.wording import levels, money, skipped_probe

_SUPPOSED = " The samples suppose that the model's first answer is right."


def plan_view(plan: DryRun) -> RenderableType:
    parts: list[RenderableType] = [
        plain(f"{plan.model}: {plural(plan.trials, 'trial')} on {plural(plan.items, 'item')}", "bold"),
        Text("Nothing was asked." + _SUPPOSED * (not plan.usage.draws), "dim"),
    ]
    for each in plan.probes:
        request = each.request
        about = ", ".join(filter(None, (f"item {each.item}", levels(each.condition))))
        settings = {name: value for name, value in vars(request.decoding).items() if value is not None}
        settings = {"seed": request.decoding.seed} if request.draws else settings
        lines = [plain(f"[image: {picture.label}]", "cyan") for picture in request.pictures]
        lines += [plain(request.transcript()), Text(f"[{levels(settings)}]", "dim")]
        parts += [
            "",
            Text.assemble((each.probe, "bold"), f": {plural(each.trials, 'trial')}, such as ", plain(about)),
        ]
        parts.append(Padding(Group(*lines), (0, 0, 0, 4), expand=False))
    parts += ["", _usage(plan), Text(" ".join(_remarks(plan)), "dim")]
    if plan.skipped:
        parts += ["", *(plain(skipped_probe(each), "yellow") for each in plan.skipped)]
    return Group(*parts)


def _usage(plan: DryRun) -> Table:
    table = Table(box=None, padding=(0, 1), pad_edge=False, header_style="dim")
    table.add_column()
    for heading in ("requests", "input tokens", "output tokens, at most", *(["cost"] if plan.prices else [])):
        table.add_column(heading, justify="right")
    for name, usage in [*((each.probe, each.usage) for each in plan.probes), ("In all", plan.usage)]:
        figures = [f"{each:,}" for each in (usage.requests, usage.input_tokens, usage.max_output_tokens)]
        figures += [" to ".join(dict.fromkeys(map(money, usage.cost(plan.prices))))] if plan.prices else []
        table.add_row(plain(name), *figures, style="bold" if name == "In all" else "")
    return table


def _remarks(plan: DryRun) -> Iterator[str]:
    yield "Tokens are estimates, and stored replies would not be asked again."
    if not plan.counts_pictures:
        yield "What an image costs this model is not known, so only text is counted."
    if plan.max_requests is not None and plan.max_requests < plan.usage.requests:
        share = plan.max_requests / plan.usage.requests
        yield f"--max-requests would stop it at {plan.max_requests:,}, which is {share:.0%} of this."
    if plan.usage.draws:
        yield "Each request is one image, and a judge's requests are not counted."
    if plan.usage.draws and not plan.usage.max_output_tokens and not (plan.prices and plan.prices.picture):
        yield "For the cost of the images, give -M picture_price=X, for one."
    elif not plan.prices:
        yield "For the cost, give -M input_price=X -M output_price=Y, each for a million tokens."
