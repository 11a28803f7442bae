"""A dry run's plan, for a terminal."""

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from scotoma.core.text import plural
from scotoma.engine.preview import Preview
from scotoma.report.layout import plain
from scotoma.report.wording import levels, skipped_probe


def plan_view(plan: Preview) -> RenderableType:
    parts: list[RenderableType] = [
        plain(f"{plan.model}: {plural(plan.trials, 'trial')} on {plural(plan.items, 'item')}", "bold"),
        Text("Nothing was asked. The samples suppose that the model's first answer is right.", "dim"),
    ]
    for each in plan.probes:
        request = each.request
        about = ", ".join(filter(None, (f"item {each.item}", levels(each.condition))))
        settings = {name: value for name, value in vars(request.decoding).items() if value is not None}
        lines = [plain(f"[picture: {picture.label}]", "cyan") for picture in request.pictures]
        lines += [plain(request.transcript()), Text(f"[{levels(settings)}]", "dim")]
        parts += [
            "",
            Text.assemble((each.probe, "bold"), f": {plural(each.trials, 'trial')}, such as ", plain(about)),
        ]
        parts.append(Padding(Group(*lines), (0, 0, 0, 4), expand=False))
    if plan.skipped:
        parts += ["", *(plain(skipped_probe(each), "yellow") for each in plan.skipped)]
    return Group(*parts)
