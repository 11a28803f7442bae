// A trial as a card: its picture, and what the model said before and after the change.
import { h } from "../dom.js";
import { picture } from "./picture.js";

const UNREAD = { error: "request failed", unparsed: "unreadable", truncated: "cut off", refused: "refused" };

export const toneOf = ({ correct, status }) =>
  status === "error"
    ? "failed"
    : correct === true
      ? "right"
      : correct === false || status !== "answered"
        ? "wrong"
        : "plain";
export const signOf = (verdict) => ({ right: "✓", wrong: "✗", failed: "!", plain: "" })[toneOf(verdict)];

export function answerOf(verdict) {
  if (verdict.answer != null) return verdict.answer;
  if (verdict.status !== "answered") return UNREAD[verdict.status];
  return verdict.correct == null ? "not graded" : verdict.correct ? "right" : "wrong";
}

export const said = (verdict) =>
  h("span.said", { class: toneOf(verdict) }, signOf(verdict) && `${signOf(verdict)} `, answerOf(verdict));

function change({ before, now, key }) {
  const hasChanged = before && (answerOf(before) !== answerOf(now) || before.correct !== now.correct);
  if (hasChanged)
    return h(
      "p.change",
      h("span.said.before", { class: toneOf(before) }, answerOf(before), h("span.arrow", " →")),
      said(now),
    );
  return h(
    "p.change",
    said(now),
    now.correct === false && now.answer != null && key && h("span.said.before.key", `truth: ${key}`),
  );
}

function scores({ before, now }) {
  if (now.score == null) return h("p.change", h("span.said.wrong", UNREAD[now.status] ?? "not scored"));
  const tone = before?.score > now.score ? "wrong" : before?.score < now.score ? "right" : "plain";
  return h(
    "p.change",
    h("span.quiet", "F1"),
    before?.score != null && h("span.said.before", before.score.toFixed(2), h("span.arrow", " →")),
    h("span.said", { class: tone }, now.score.toFixed(2)),
  );
}

export function card(trial, href, properties = {}) {
  const text = trial.caption ? trial.now.answer : trial.question;
  return h(
    "a.card",
    {
      href,
      title: [text, trial.key && `Ground truth: ${trial.key}`, trial.condition].filter(Boolean).join("\n"),
      ...properties,
    },
    trial.picture && h(".frame", picture(trial.picture)),
    trial.trials > 1 &&
      h(
        "span.count",
        { title: `In ${trial.hits} of its ${trial.trials} trials` },
        `${trial.hits}/${trial.trials}`,
      ),
    h("p.text", text),
    trial.caption ? scores(trial) : change(trial),
  );
}
