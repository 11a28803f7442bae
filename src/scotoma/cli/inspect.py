"""`scotoma inspect`."""

import scotoma
from scotoma.cli import options
from scotoma.cli.options import ListFormat, TrustCode, assignments
from scotoma.cli.output import show, show_json


def inspect(
    data: options.Data,
    images: options.Images = None,
    column: options.Columns = None,
    question: options.Question = None,
    split: options.Split = None,
    answer_columns: options.AnswerColumns = None,
    allow_urls: options.AllowUrls = False,
    workspace: options.Workspace = None,
    trust_code: TrustCode = False,
    format: options.Listing = ListFormat.TABLE,
) -> None:
    """Show how your data is read, and what is wrong in it.

    \b
      scotoma inspect items.csv --images photos
    """
    dataset = scotoma.inspect(
        data,
        images,
        columns=assignments(column, "--column"),
        question=question,
        split=split,
        answer_columns=answer_columns,
        allow_urls=allow_urls,
        workspace=workspace,
        trust_code=trust_code,
    )
    if format is ListFormat.JSON:
        problems = [problem.to_dict() for problem in dataset.problems]
        show_json(
            {"layout": dataset.layout, "items": [item.to_dict() for item in dataset], "problems": problems}
        )
    else:
        from scotoma.features.inspect.page import dataset_view

        show(dataset_view(dataset))
