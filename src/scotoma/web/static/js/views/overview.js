// A run: its findings first, then every figure, each leading to the trials behind it.
import { to } from "../address.js";
import { h } from "../dom.js";
import { answerOf, card, signOf, toneOf } from "../parts/card.js";
import { icon } from "../parts/icons.js";
import { picture } from "../parts/picture.js";
import { axis, gapPlot, intervalPlot, isShare } from "../parts/plots.js";
import {
  figureCell,
  figureTip,
  footnote,
  gridTable,
  heatTable,
  listingPanel,
  panel,
  shading,
} from "../parts/tables.js";
import { statePill } from "../parts/states.js";
import { tipped } from "../parts/tip.js";
import { count, percent, plural, withCode } from "../words.js";
import { curvePanel } from "./curves.js";
import { repairPanel } from "./repair.js";

const FIRST_FINDINGS = 5;
const FIRST_NOTES = 2;
const MOST_CORRECTIONS = 200;

function heading(data) {
  return h(
    "header.title",
    h("h1", data.model, statePill(data.status)),
    h("p.quiet", [data.data, data.headline, data.status.note].filter(Boolean).join(" · ")),
    data.lead.map((text) => h("p.lead", text)),
  );
}

function stopped({ status: { state, reason, command }, failures }) {
  const failure = ({ message, count: times, probes }) =>
    h(
      "tr",
      h("td.figure.bare", h("b", count(times))),
      h("td", message),
      h(
        "td",
        Object.entries(probes).map(([probe, own]) =>
          h("a.chip", { href: to("explore", { probe, show: "failed", error: message, layout: "list" }) }, probe, h("b", count(own))),
        ),
      ),
    );
  return (
    (state === "stopped" || failures.length > 0) &&
    panel(
      state === "stopped" ? `This run stopped: ${reason}` : "Some requests have failed",
      state === "stopped" && (command ? ["To continue it, type ", h("code", command)] : "The call that made it continues it."),
      failures.length > 0 && h("table.list.failures", h("tbody", failures.map(failure))),
    )
  );
}

function reviewPanel({ corrections, suspects }) {
  const link = ({ item, what }) => h("a.chip", { href: to("item", { item }) }, item, h("b", what));
  return (
    (corrections.length > 0 || suspects > 0) &&
    panel(
      "Review",
      suspects > 0 && h("a", { href: to("explore", { show: "suspect" }) }, `Look at ${plural(suspects, "likely label error")}`),
      h(".outcomes", corrections.slice(0, MOST_CORRECTIONS).map(link)),
    )
  );
}

function example(trial, link) {
  const line = (verdict, when) =>
    h(
      "p",
      h("span.quiet", when),
      h("span", { class: toneOf(verdict) }, `${signOf(verdict)} ${answerOf(verdict)}`),
    );
  const tip = () => [
    !trial.caption && h("b", trial.question),
    trial.before && line(trial.before, "Before "),
    line(trial.now, trial.before && "After "),
    h("p.quiet", trial.condition),
  ];
  const href = to("item", { ...link, item: trial.item, trial: trial.trial });
  return h(
    "a",
    { href, "aria-label": `Example: item ${trial.item}`, ...tipped(tip) },
    trial.picture ? picture(trial.picture) : h("span.no-picture", `item ${trial.item.slice(0, 8)}`),
  );
}

function finding({ text, evidence, command, link, examples }, place) {
  return h(
    "li.finding",
    h("span.number", place + 1),
    h("a.claim", { href: to("explore", link) }, h("span", text), h("small", evidence, !command.startsWith("scotoma view") && [" · Next: ", h("code", command)])),
    h(
      ".examples",
      examples.map((trial) => example(trial, link)),
    ),
    icon("right"),
  );
}

function findings(data) {
  const all = data.findings.map(finding);
  const rest = all.slice(FIRST_FINDINGS);
  return panel(
    all.length ? "Findings, the most harmful first" : "No significant effect of any probe",
    all.length
      ? "Each holds after correction for all the claims tested. Open one to see its images."
      : null,
    h("ol.findings", all.slice(0, FIRST_FINDINGS)),
    rest.length > 0 && h("details.rest", h("summary", `${rest.length} more`), h("ol.findings", rest)),
    h(
      "p.footnote",
      data.rest,
      " ",
      !all.length && h("a", { href: to("explore", { show: "wrong" }) }, "See what it gets wrong."),
    ),
  );
}

function notes(texts) {
  const list = (some) =>
    h(
      "ul",
      some.map((text) => h("li", withCode(text))),
    );
  const rest = texts.slice(FIRST_NOTES);
  return h(
    "aside.notes",
    { "aria-label": "Notes" },
    list(texts.slice(0, FIRST_NOTES)),
    rest.length > 0 && h("details", h("summary", `${rest.length} more`), list(rest)),
  );
}

function entryRow({ label, detail, control, chance, figure }) {
  return h(
    "a.entry",
    {
      href:
        "is.category" in figure.link
          ? to("explore", figure.link)
          : to("tasks", { ...figure.link, show: null }),
      class: detail && "detail",
      ...tipped(() => figureTip(label, figure)),
    },
    h(
      "span.label",
      label,
      chance != null && h("small", ` chance ${percent(chance)}`),
      figure.unanswered && h("small.wrong", { "aria-label": figure.unanswered }, " *"),
    ),
    h("b.figure", figure.text),
    isShare(figure)
      ? intervalPlot(figure, { mark: chance, tone: control ? "control" : figure.harm && "harm" })
      : figure.scale === "gap"
        ? gapPlot(figure)
        : h("span"),
    h("span.figure.quiet", figure.interval),
    h("span.figure.quiet", figure.fraction),
  );
}

function levelsPanel(sections) {
  const unanswered = sections.some((section) => section.entries.some((entry) => entry.figure.unanswered));
  return panel(
    "Metrics",
    "A dot is the measured rate, and its line the 95% interval. Orange marks a fault, grey a control, and a dashed line chance.",
    h(
      ".entry.head.quiet",
      h("span"),
      h("span"),
      axis("0", "50%", "100%"),
      h("span.figure", "95% CI"),
      h("span.figure", "k/n"),
    ),
    sections.map(({ title, entries }) =>
      h(".entries", h("h3", title.replace(/ \([^()]*\)$/, "")), h("div", entries.map(entryRow))),
    ),
    unanswered &&
      footnote("* Some replies were unreadable, refused or cut off. Point at the row for how many."),
  );
}

function heatMap({ columns, rows }) {
  const cell = (row) => (figure, place) =>
    figureCell(figure, `${row.label} · ${columns[place].label}`, shading(figure));
  const head = columns.map(({ label, under }) => h("th.figure", { scope: "col" }, label, h("small", under)));
  const body = rows.map((row) => [h("th", { scope: "row" }, row.label), row.cells.map(cell(row))]);
  return panel(
    "By category",
    "A stronger colour is a worse result. A difference is a finding only if it is listed above.",
    heatTable([h("td"), ...head], body),
  );
}

const gallery = ({ title, cards }) =>
  panel(
    title,
    null,
    h(
      ".cards",
      cards.map((each) => card(each, to("item", { item: each.item, trial: each.trial }))),
    ),
  );

function pairs(title, rows) {
  const row = ([name, value]) => h("tr", h("th", { scope: "row" }, name), h("td.quiet", value));
  return rows.length > 0 && h("details", h("summary", title), h("table.list", h("tbody", rows.map(row))));
}

export async function overview({ query, load }) {
  const data = await load("overview", { run: query.run });
  const node = h(
    ".page",
    heading(data),
    stopped(data),
    findings(data),
    reviewPanel(data),
    data.repairs.map(repairPanel),
    data.notes.length > 0 && notes(data.notes),
    data.curves.map((curves) => curvePanel(curves, query)),
    data.sections.length > 0 && levelsPanel(data.sections),
    data.categories && heatMap(data.categories),
    data.tables.map((table) => panel(table.title, null, gridTable(table), footnote(table.note))),
    data.galleries.map(gallery),
    h(".halves", data.listings.map(listingPanel)),
    panel(
      "In detail",
      data.usage,
      pairs("Claims that are not significant", data.unproven),
      pairs("How this run was made", data.provenance),
    ),
    footnote(data.method),
  );
  return { title: "Overview", node };
}
