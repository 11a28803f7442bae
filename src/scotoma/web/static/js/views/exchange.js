// One trial in full: what the model saw, the exact prompt, its raw reply, and what was read from that.
import { h } from "../dom.js";
import { answerOf, signOf, toneOf } from "../parts/card.js";
import { viewer } from "../parts/viewer.js";
import { percent } from "../words.js";

const TUPLES = {
  matched: ["✓", "In the references"],
  seen: ["✓", "Seen in the image"],
  wrong: ["✗", "Wrong"],
  lost: ["−", "Lost"],
};

/** Lines that the parent's exchange lacks are marked. */
function prompt(turns, parent) {
  if (!turns) return h("p.quiet", "The prompt was not imported.");
  const known =
    parent?.turns &&
    new Set([...parent.turns.map((turn) => turn.text), parent.reply ?? ""].join("\n").split("\n"));
  const lines = (text) =>
    text
      .split("\n")
      .map((line, place) => [place > 0 && "\n", known && !known.has(line) ? h("mark", line) : line]);
  return turns.map(({ role, text }) =>
    h(
      ".turn",
      turns.length > 1 && h("span.role", role),
      h("pre", { tabindex: text.length > 500 ? 0 : null }, lines(text)),
    ),
  );
}

function tuples(all) {
  const row = ([verdict, [sign, label]]) => {
    const own = all.filter((each) => each.verdict === verdict);
    const chip = (each) =>
      h(
        "span.tuple",
        { class: verdict, title: each.task },
        `${sign} ${each.text}`,
        each.new && h("small", "new"),
      );
    return own.length > 0 && [h("dt", label), h("dd", own.map(chip))];
  };
  return all.length
    ? h("dl.tuples", Object.entries(TUPLES).map(row))
    : h("p.quiet", "No tuple was read from it.");
}

function fieldTable(fields) {
  const row = ({ name, truth, given, is_right: isRight }) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      h("td", truth),
      h("td", { class: isRight ? "right" : "wrong" }, `${isRight ? "✓" : "✗"} ${given}`),
    );
  const head = ["Field", "Ground truth", "Reply"].map((text) => h("th", { scope: "col" }, text));
  return h("table.list", h("thead", h("tr", head)), h("tbody", fields.map(row)));
}

function probabilities(shares) {
  const row = ([label, text, share]) =>
    h(
      "li",
      h("span.clip", h("b", label), ` ${text}`),
      h("i", { style: { "--level": share } }),
      h("span.figure", percent(share)),
    );
  return h("ul.shares", shares.map(row));
}

function verdict(trial) {
  if (trial.tuples && trial.score != null) return h("span.pill", `tuple F1 ${trial.score.toFixed(2)}`);
  const isRecord = trial.fields.length > 0 && trial.status === "answered";
  const isPartial = trial.score > 0 && trial.score < 1;
  return h(
    "span.pill.clip",
    { class: toneOf(trial) },
    `${signOf(trial)} ${answerOf(isRecord ? { ...trial, answer: null } : trial)}`,
    isPartial && ` · ${trial.score.toFixed(2)}`,
  );
}

export function exchange(trial, parent, item, ...more) {
  const part = (title, ...content) => h("section", h("h3", title), content);
  const alt = `What the model ${trial.drawn ? "drew" : "was shown"} for item ${item.id}`;
  const large = (address, place) => viewer(address, alt, place ? [] : trial.marks);
  const graded = ({ by, status, correct }) =>
    `${by}: ${correct == null ? status : correct ? "right" : "wrong"}`;
  const isDrawing = trial.probe === "draw";
  return h(
    "article.exchange",
    h(
      "header",
      h(
        ".grow",
        h("h2", trial.title),
        trial.described !== trial.title && h("p.quiet.clip", { title: trial.described }, trial.described),
      ),
      verdict(trial),
    ),
    h(
      ".shown",
      trial.pictures.length
        ? trial.pictures.map(large)
        : h(
            "span.no-picture",
            isDrawing
              ? "No drawing is stored"
              : trial.turns
                ? "No image was shown"
                : "Its image was not imported",
          ),
    ),
    h(
      ".words",
      more,
      !trial.drawn &&
        part(
          "Reply",
          trial.error
            ? h("p.wrong", trial.error)
            : trial.reply == null
              ? h("p.quiet", "The reply was not imported.")
              : h("pre.reply", trial.reply || h("span.quiet", "(empty)")),
          trial.status === "truncated" && h("small.wrong", "Cut off by the token limit."),
          trial.verdicts.length > 1 && h("small.quiet", trial.verdicts.map(graded).join(" · ")),
        ),
      trial.fields.length > 0 && part("Fields", fieldTable(trial.fields)),
      trial.tuples && part("Tuples", tuples(trial.tuples)),
      part("Prompt", prompt(trial.turns, parent)),
      trial.probabilities.length > 0 && part("Probabilities", probabilities(trial.probabilities)),
    ),
  );
}
