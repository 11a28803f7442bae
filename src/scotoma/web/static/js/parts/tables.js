// Tables of figures. A figure that has trials behind it leads to them.
import { to } from "../address.js";
import { h } from "../dom.js";
import { count, withCode } from "../words.js";
import { picture } from "./picture.js";
import { isShare } from "./plots.js";
import { tipped } from "./tip.js";

const FIRST_LISTED = 8;

export const panel = (title, about, ...content) =>
  h("section.panel", h("header", h("h2", title), about && h("p.quiet", about)), content);

export const footnote = (text) => text && h("p.footnote", withCode(text));

export const figureTip = (title, figure) => [
  h("b", title),
  h("p", h("span.large", figure.text), figure.interval && ` 95% CI ${figure.interval}`),
  h(
    "p.quiet",
    figure.fraction.includes("/") ? figure.fraction : `n = ${figure.fraction}`,
    figure.unanswered && ` · ${figure.unanswered}`,
  ),
];

export function figureCell(
  figure,
  title,
  { view = "explore", shade = 0, tone, under = figure?.interval } = {},
) {
  if (!figure || (figure.value == null && figure.text === "–")) return h("td.figure.quiet", "–");
  const content = [h("b", figure.text), h("small", under || "\u00a0")];
  return h(
    "td.figure",
    { class: [shade > 0 && "shaded", tone], style: { "--level": shade } },
    h(
      "a",
      { href: figure.link && to(view, figure.link), ...tipped(() => figureTip(title, figure)) },
      content,
    ),
  );
}

/** Colour means harm: a rate by how bad it is, and a gap by its size where its interval shows a loss. */
export function shading(figure, mostScore = 1) {
  if (!figure?.harm && !figure?.gain) return {};
  if (isShare(figure)) {
    const share = figure.value / (figure.scale === "score" ? mostScore : 1);
    return { shade: figure.harm ? share : 1 - share, tone: "harm" };
  }
  const isLoss = figure.scale === "gap" && (figure.harm ? figure.low > 0 : figure.high < 0);
  return isLoss ? { shade: Math.min(1, 0.25 + 1.5 * Math.abs(figure.value)), tone: "harm" } : {};
}

export function heatTable(headings, rows) {
  const body = h(
    "tbody",
    rows.map((cells) => h("tr", cells)),
  );
  return h(
    ".scroll",
    h("table.heat", { style: { "--columns": headings.length - 1 } }, h("thead", h("tr", headings)), body),
  );
}

export function gridTable({ headings, rows }) {
  const scores = rows.flat().filter((cell) => cell.figure?.scale === "score");
  const mostScore = Math.max(0.01, ...scores.map((cell) => cell.figure.value ?? 0));
  const cell = (row) => (each, place) => {
    if (each.figure) {
      const options = { ...shading(each.figure, mostScore), under: each.under };
      return figureCell(each.figure, `${row[0].text} · ${headings[place]}`, options);
    }
    if (each.numeric) return h("td.figure.bare", each.text, each.under && h("small", each.under));
    return h(
      place ? "td" : "th",
      { scope: place ? null : "row" },
      each.text,
      each.under && h("small.wrong", each.under),
    );
  };
  const heading = (text, place) =>
    h("th", { scope: "col", class: rows[0]?.[place].numeric && "figure" }, text);
  return heatTable(
    headings.map(heading),
    rows.map((row) => row.map(cell(row))),
  );
}

export function listingPanel({ title, headings, rows, total }) {
  const counted = rows[0].cells.findIndex((value) => typeof value === "number");
  const most = Math.max(...rows.map((row) => row.cells[counted]));
  const cell = (row) => (value, place) => {
    if (!place)
      return h(
        "th",
        { scope: "row" },
        h(
          "a",
          { href: row.link && to(row.link.view, { ...row.link, view: null }) },
          row.picture && picture(row.picture, "", "tiny"),
          value,
        ),
      );
    if (place === counted)
      return h("td.tally", h("span", count(value)), h("i", { style: { "--level": value / most } }));
    return typeof value === "number" ? h("td.figure", count(value)) : h("td.quiet", value);
  };
  const heading = (text, place) =>
    h(
      "th",
      { scope: "col", class: place !== counted && typeof rows[0].cells[place] === "number" && "figure" },
      text,
    );
  const lines = rows.map((row, place) =>
    h("tr", { hidden: place >= FIRST_LISTED }, row.cells.map(cell(row))),
  );
  const showAll = ({ target }) => {
    lines.forEach((line) => (line.hidden = false));
    lines[FIRST_LISTED].querySelector("a").focus();
    target.replaceWith(footnote(total > rows.length ? `The JSON report has all ${count(total)}.` : ""));
  };
  return panel(
    title,
    null,
    h(".scroll", h("table.list", h("thead", h("tr", headings.map(heading))), h("tbody", lines))),
    rows.length > FIRST_LISTED &&
      h("button.more", { onclick: showAll }, `Show ${rows.length - FIRST_LISTED} more`),
  );
}
