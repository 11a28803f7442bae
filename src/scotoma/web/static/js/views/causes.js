// Why the run's items fail: the share of each cause, and each failure before and after its edit.

import { changed, to } from "../address.js";
import { h } from "../dom.js";
import { said } from "../parts/card.js";
import { picture } from "../parts/picture.js";
import { intervalPlot } from "../parts/plots.js";
import { empty } from "../parts/states.js";
import { panel } from "../parts/tables.js";
import { marked } from "../parts/viewer.js";
import { capital, count, percent, plural, withCode } from "../words.js";

const causeRow = (chosen) => (each) =>
  h(
    "tr",
    { class: each.cause === chosen && "total" },
    h("th", { scope: "row" }, h("a.chip", { href: changed({ cause: each.cause === chosen ? null : each.cause }), "aria-current": each.cause === chosen }, each.cause)),
    h("td.figure.bare", h("b", percent(each.value)), h("small", `${each.k} of ${each.n}`)),
    h("td.canvas", intervalPlot(each, { tone: "harm" })),
    h("td", each.meaning, h("small.quiet", withCode(each.remedy))),
  );

function failure(each) {
  const side = (address, marks, caption, verdict) =>
    h("figure", address && h(".stage", marked(picture(address), marks)), h("figcaption", h("span.quiet.clip", caption), said(verdict)));
  const isEdited = each.before != null;
  return h(
    "a.tile.failure",
    { href: to("item", { item: each.item, trial: each.trial }) },
    h(
      ".sides",
      side(each.original, each.marks, "As given", each.before ?? each.now),
      isEdited && side(each.picture, [], each.condition, each.now),
    ),
    h(
      ".body",
      h(".row", h("b.grow", each.question), h("span.pill.wrong", each.cause)),
      h("p", `${capital(each.how)}.`),
      h("p.quiet", [`Item ${each.item}`, each.key && `ground truth: ${each.key}`].filter(Boolean).join(" · ")),
    ),
  );
}

export async function causes({ query, load }) {
  const data = await load("causes", { run: query.run });
  const advice = data.command && data.failures ? `Find them with \`${data.command}\`, and they show here.` : "It has no failure that can be searched.";
  const node = data.items.length
    ? h(
        ".page",
        h("header.title", h("h1", "Why it fails"), h("p.quiet", `${count(data.items.length)} of ${plural(data.failures, "failure")} examined`)),
        panel(
          "Causes",
          "A cause is named only where its edit undoes the failure again and again, and a sham edit does not. Choose one to see its items.",
          h(".scroll", h("table.tasks.causes", h("tbody", data.causes.map(causeRow(query.cause))))),
        ),
        h(".tiles", data.items.filter((each) => !query.cause || each.cause === query.cause).map(failure)),
      )
    : empty("No causes yet", advice);
  return { title: "Causes", node };
}
