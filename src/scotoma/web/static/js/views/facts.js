// What stands beside a trial: the item's ground truth or references, all its trials, and its fields.
import { changed } from "../address.js";
import { h } from "../dom.js";
import { answerOf, signOf, toneOf } from "../parts/card.js";
import { tipped } from "../parts/tip.js";

export const itemAddress = (item) => item && changed({ item, trial: null, clean: null });
export const trialAddress = (trial) => trial && changed({ trial, clean: null });

const part = (title, ...content) => h("section", h("h2", title), content);

export function answers({ options, key, references }) {
  const option = ({ letter, text, key }) =>
    h("li", { class: key && "right" }, h("b", letter), h("span.grow", text), key && h("small", "✓ ground truth"));
  return [
    options.length > 0 && part("Options", h("ul.options", options.map(option))),
    !options.length && key != null && part("Ground truth", h("p.right.answer", key)),
    references.length > 0 &&
      part(
        "References",
        h(
          "ul.references",
          references.map((each) => h("li", each)),
        ),
      ),
  ];
}

export function fields(item) {
  const partner = (id) => h("a", { href: itemAddress(id) }, id);
  const rows = [
    ...(item.partners.length ? [["paired with", item.partners.map(partner)]] : []),
    ...item.fields,
  ];
  const row = ([name, value]) => [
    h("dt", name),
    h("dd.clip", { title: typeof value === "string" && value }, value),
  ];
  return rows.length > 0 && part("Fields", h("dl.fields", rows.map(row)));
}

export function trialMap(groups, chosen) {
  const scores = groups.flatMap((group) =>
    group.lines.flatMap((line) => line.trials.map((each) => each.score ?? 0)),
  );
  const best = Math.max(0.01, ...scores);
  const cell = (trial) => {
    const isScored = trial.correct == null && trial.score != null;
    const outcome = isScored ? `score ${trial.score.toFixed(2)}` : `${signOf(trial)} ${answerOf(trial)}`;
    const tip = () => [
      h("b", trial.condition),
      isScored && h("p", trial.answer),
      h("p", { class: !isScored && toneOf(trial) }, outcome),
    ];
    return h(
      "a.cell",
      {
        href: trialAddress(trial.trial),
        "data-replace": true,
        "data-key": trial.trial,
        class: isScored ? "scored" : toneOf(trial),
        style: { "--level": (trial.score ?? 0) / best },
        "aria-current": trial.trial === chosen,
        "aria-label": `${trial.condition}: ${outcome}`,
        ...tipped(tip),
      },
      isScored ? trial.mark : signOf(trial) || "·",
    );
  };
  const line = ({ label, trials }, title) =>
    h(
      ".line",
      h("span.clip", { class: label && "quiet", title: label || title }, label || title),
      h(".cells", trials.map(cell)),
    );
  const group = ({ title, lines }) =>
    h(
      ".group",
      lines[0].label
        ? [h("h3", title), lines.map((each) => line(each))]
        : lines.map((each) => line(each, title)),
    );
  return part("All its trials", groups.map(group));
}
