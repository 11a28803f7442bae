// Two runs side by side.
import { changed, go, here, to } from "../address.js";
import { h } from "../dom.js";
import { labelled, menu } from "../parts/controls.js";
import { axis, intervalPlot } from "../parts/plots.js";
import { empty } from "../parts/states.js";
import { figureCell, heatTable, panel } from "../parts/tables.js";
import { capital, count, percent, plural, points, withCode } from "../words.js";

const CLASSES = { shared: "shared", direction: "one direction", model: "one model" };

const partings = (query) => to("differences", { with: here().query.with, ...query });

function changedPanel([first, ...others]) {
  const share = ({ value, low, high }) =>
    `${percent(value)}, 95% CI ${Math.floor(100 * low)} to ${Math.ceil(100 * high)}`;
  const part = (each, show, tone) =>
    h(
      "td",
      each[show] > 0 &&
        h("a.pill", { class: tone, href: partings({ probe: each.probe, show }) }, `${count(each[show])} ${show} in B`),
    );
  const line = (each) =>
    h(
      "tr",
      h("th", { scope: "row" }, each.title),
      h("td.figure.bare", h("b", `${count(each.k)} of ${count(each.n)}`), each.n > 0 && h("small", share(each))),
      part(each, "worse", "wrong"),
      part(each, "better", "right"),
      h("td", each.k > 0 && h("a.button", { href: partings({ probe: each.probe }) }, `See all ${count(each.k)}`)),
    );
  return panel(
    `${count(first.k)} of ${plural(first.n, "answer")} changed`,
    "From A to B, right or wrong, on what both runs were asked. An answer in only one of them is a change.",
    h(".scroll", h("table.tasks.changes", h("tbody", [first, ...others].map(line)))),
  );
}

function figuresPanel({ runs, sections }) {
  const gaps = sections.flatMap((section) => section.lines).filter((line) => line.gap?.effect != null);
  const most = Math.ceil(10 * Math.max(0.05, ...gaps.flatMap(({ gap }) => [-gap.low, gap.high]))) / 10;
  const line = ({ label, detail, figures, gap }) => {
    const isTested = gap?.effect != null;
    const tone = !gap?.significant ? "control" : gap.better === runs[0].run ? "harm" : null;
    const own = (figure, at) =>
      figureCell({ ...figure, link: { ...figure.link, run: runs[at].run } }, `${runs[at].run} · ${label}`);
    return h(
      "tr",
      h("th", { scope: "row", class: detail && "detail" }, label),
      figures.map(own),
      h(
        "td.canvas",
        isTested && intervalPlot({ ...gap, value: gap.effect }, { least: -most, most, mark: 0, tone }),
      ),
      h(
        "td.figure",
        isTested &&
          h(
            "a",
            { href: partings({ ...figures[1].link, show: null }), title: "See the items on which the runs part" },
            h("b", points(gap.effect, 1)),
            h("small", `${points(gap.low, 1)} to ${points(gap.high, 1)}`),
          ),
      ),
      h(
        "td",
        gap?.significant &&
          h(
            "span.pill",
            { class: tone ? "wrong" : "right" },
            gap.better ? (tone ? "B is worse" : "B is better") : "differs",
          ),
        isTested && gap.n < figures[0].n && h("small.quiet", `${percent(gap.value_a)} to ${percent(gap.value_b)} on the ${count(gap.n)} eligible in both`),
      ),
    );
  };
  const name = ({ run }, at) => h("th.figure", { scope: "col" }, "AB"[at], h("small", run));
  const section = ({ title, lines }) =>
    h("tbody", h("tr.total", h("th", { colspan: 6, scope: "colgroup" }, title)), lines.map(line));
  return panel(
    `On the ${plural(runs[0].shared, "item")} that they share`,
    "A difference is paired, on the items eligible in both runs. Grey is not significant after Holm's correction.",
    h(
      ".scroll",
      h(
        "table.tasks.paired",
        h(
          "thead",
          h(
            "tr",
            h("td"),
            runs.map(name),
            h("td.canvas", axis(points(-most), "0", points(most))),
            h("th.figure", "B − A", h("small", "points")),
            h("td"),
          ),
        ),
        sections.map(section),
      ),
    ),
  );
}

function profilePanel({ categories, rows, modes, thresholds }) {
  const columns = ["accuracy", "pair_accuracy"].flatMap((metric) =>
    rows.filter((row) => Object.keys(row[metric]).length).map((row) => ({ row, metric })),
  );
  const heading = ({ row, metric }) =>
    h(
      "th.figure",
      { scope: "col" },
      row.run,
      h(
        "small",
        [row.prompt, metric === "accuracy" ? "accuracy" : "pair accuracy"].filter(Boolean).join(", "),
      ),
    );
  const cell =
    (category) =>
    ({ row, metric }) => {
      const found = row[metric][category];
      if (found?.value == null) return h("td.figure.bare", found ? "unjudged" : "–");
      const link = { run: row.run, "at.prompt": row.prompt, "is.category": category, show: "wrong" };
      const text = `${found.flagged ? "▼ " : ""}${percent(found.value)}`;
      const figure = {
        ...found,
        text,
        link,
        interval: `${Math.floor(100 * found.low)}–${Math.ceil(100 * found.high)}`,
        fraction: `${found.k}/${found.n}`,
      };
      return figureCell(figure, `${row.run} · ${category}`, {
        shade: found.flagged ? 1.1 - found.value : 0,
        tone: found.flagged && "harm",
      });
    };
  const verdict = (category) => {
    const mode = modes.find((each) => each.category === category);
    return h(
      "td.mode",
      CLASSES[mode?.class] ?? "none",
      mode?.doubt && h("small.quiet", { title: mode.doubt }, "in doubt"),
    );
  };
  const line = (category) => [
    h("th", { scope: "row" }, category),
    columns.map(cell(category)),
    verdict(category),
  ];
  return panel(
    "By category",
    `▼ marks a weak category: under ${percent(thresholds.accuracy)} of items, or ${percent(thresholds.pair_accuracy)} of pairs. A class is in doubt where the data cannot tell.`,
    heatTable([h("td"), ...columns.map(heading), h("th.mode", "Weakness")], categories.map(line)),
  );
}

export async function compare({ query, signal, load }) {
  const { runs } = await load("runs");
  if (runs.length < 2)
    return {
      title: "Compare",
      node: empty(
        "Nothing to compare yet",
        "Run a second model on the same items, with `scotoma run DATA --model OTHER`.",
      ),
    };
  const first = query.run ?? runs[0].run;
  const others = runs.filter((each) => each.run !== first);
  const data = runs.find((each) => each.run === first)?.data;
  const second = query.with ?? others.find((each) => each.data === data)?.run;
  // With both runs in the address, the page is told when either changes.
  if (second && !(query.run && query.with)) queueMicrotask(() => go(changed({ run: first, with: second }), { replace: true }));
  const named = (some) => some.map((each) => [each.run, each.run]);
  const bar = h(
    ".conditions",
    labelled(
      "A",
      menu("Run A", named(runs), first, (run) => changed({ run, with: run === second ? first : second })),
    ),
    labelled(
      "B",
      menu("Run B", [...(second ? [] : [[null, "Choose a run"]]), ...named(others)], second, (run) =>
        changed({ run: first, with: run }),
      ),
    ),
    second && h("a.button", { href: changed({ run: second, with: first }), "data-key": "swap" }, "Swap"),
  );
  const framed = (...content) => ({
    title: "Compare",
    node: h("div", bar, h(".page", h("h1.unseen", "Compare"), content)),
  });
  if (!second)
    return framed(
      empty(
        "Choose a second run",
        "No other run was made on the same file. Runs are joined by their items' content, so another may still share some.",
      ),
    );
  try {
    const found = await load("compare", { run: [first, second] });
    return framed(
      found.changed.length > 0 && changedPanel(found.changed),
      found.notes.length > 0 &&
        h(
          "aside.notes",
          h(
            "ul",
            found.notes.map((note) => h("li", withCode(note))),
          ),
        ),
      found.sections.length > 0 && figuresPanel(found),
      found.profile && profilePanel(found.profile),
    );
  } catch (error) {
    signal.throwIfAborted();
    return framed(empty("These runs cannot be compared", capital(error.message)));
  }
}
