// One condition, broken down by a field.
import { changed, conditionOf, to } from "../address.js";
import { h } from "../dom.js";
import { conditionBar, labelled, menu } from "../parts/controls.js";
import { axis, intervalPlot, isShare, steps } from "../parts/plots.js";
import { figureCell, footnote, listingPanel, panel, shading } from "../parts/tables.js";
import { count } from "../words.js";

function taskTable({ title, columns, rows, along, note }, focus) {
  const hasPlot = rows.some((row) => isShare(row.cells[0]));
  const hasTrend = rows.some((row) => row.trend.length > 1);
  const isHarm = rows.some((row) => row.cells[0]?.harm);
  const hasItems = rows.some((row) => row.items != null);
  const most = Math.max(0.01, ...rows.flatMap((row) => row.trend.map(([, value]) => value ?? 0)));
  const step = focus.keys.find((each) => each.key === along)?.level;
  const heading = ({ label, about }) => h("th.figure", { scope: "col" }, label, about && h("small", about));
  const line = (row) => {
    const cell = (figure, place) =>
      figureCell(
        figure,
        `${row.label} · ${columns[place].label}`,
        figure?.scale === "gap" ? shading(figure) : {},
      );
    const [first, ...others] = row.cells.map(cell);
    return h(
      "tr",
      { class: row.total && "total" },
      h(
        "th",
        { scope: "row" },
        h("a", { href: to("explore", row.link) }, row.label),
        row.cells[0]?.unanswered && hasItems && h("small.wrong", row.cells[0].unanswered),
      ),
      h("td.figure.bare.quiet", count(row.items ?? row.cells.find(Boolean)?.n ?? 0)),
      first,
      hasPlot && h("td.canvas", intervalPlot(row.cells[0], { before: row.before, tone: isHarm && "harm" })),
      hasTrend && h("td", steps(row.trend, most, step)),
      others,
    );
  };
  const [first, ...others] = columns.map(heading);
  const head = h(
    "tr",
    h("td"),
    h("th.figure.size", hasItems ? "Items" : "n"),
    first,
    hasPlot && h("td.canvas", axis("0", "50%", "100%")),
    hasTrend && h("th.trend", `By ${along}`),
    others,
  );
  const legend = hasPlot && [
    h(
      "span.legend",
      h("i.dot", { class: !isHarm && "plain" }),
      "under this condition, with its 95% interval",
    ),
    rows.some((row) => row.before?.value != null) && h("span.legend", h("i.ring"), "before the change"),
  ];
  return panel(
    title,
    legend,
    h(".scroll", h("table.tasks", h("thead", head), h("tbody", rows.map(line)))),
    footnote(note),
  );
}

export async function tasks({ query, load }) {
  const data = await load("tasks", { run: query.run, by: query.by, ...conditionOf(query) });
  const { focus, fields } = data;
  const grouping =
    fields.some((each) => each !== "category") &&
    labelled(
      "group by",
      menu(
        "Group by",
        [...(fields.includes("category") ? [] : [[null, "nothing"]]), ...fields.map((each) => [each, each])],
        data.field,
        (by) => changed({ by }),
      ),
    );
  const node = h(
    "div",
    conditionBar(
      focus,
      grouping,
      h("a.button.primary", { href: to("explore", focus.query) }, "Explore these"),
    ),
    h(
      ".page",
      h("h1.unseen", "Breakdown"),
      data.tables.map((table) => taskTable(table, focus)),
      h(".halves", data.listings.map(listingPanel)),
    ),
  );
  return { title: "Breakdown", node };
}
