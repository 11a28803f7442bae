// A repair's verdict, on the overview of the run that it repaired and of the run that it gave.
import { to } from "../address.js";
import { h } from "../dom.js";
import { footnote, panel } from "../parts/tables.js";

const TONES = { helped: "right", better: "right", "did harm": "wrong", worse: "wrong" };

function board({ title, headings, rows, note, strong }) {
  const cell =
    (line) =>
    ({ text, under, numeric }, place) => {
      const shown = strong.some(([row, column]) => row === line && column === place) ? h("b", text) : text;
      if (numeric) return h("td.figure.bare", shown, under && h("small", under));
      return place
        ? h("td", text && h("span.pill", { class: TONES[text] }, text))
        : h("th", { scope: "row" }, shown);
    };
  const head = h(
    "tr",
    h("td", h("h3", title)),
    headings.slice(1).map((text) => h("th.figure", { scope: "col" }, text)),
  );
  const body = rows.map((row, line) => h("tr", row.map(cell(line))));
  return [h(".scroll", h("table.tasks.verdict", h("thead", head), h("tbody", body))), footnote(note)];
}

export function repairPanel({ verdict, sentences, other, is_outcome: isOutcome, tables, notes, made }) {
  return panel(
    ["Repair ", h("span.pill", { class: TONES[verdict] }, verdict)],
    [
      isOutcome ? "This is the repaired model of " : "The repaired model's run is ",
      h("a", { href: to("overview", { run: other }) }, other),
    ],
    h(
      "ul.reasons",
      sentences.slice(1).map((each) => h("li", each)),
    ),
    tables.map(board),
    notes.map(footnote),
    h("details", h("summary", "How this repair was made"), made.map(footnote)),
  );
}
