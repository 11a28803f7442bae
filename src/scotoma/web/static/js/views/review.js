// Corrections, by button or key: of the ground truth, of what a reply answered, and exclusions.

import { changed, go } from "../address.js";
import { h, put } from "../dom.js";
import { dialog, toast } from "../parts/dialog.js";
import { ask } from "../server.js";
import { capital } from "../words.js";

const HINTS = { set: "The right options' letters, such as A, C", location: "A box, as [x1, y1, x2, y2]" };

/** An option is chosen by its letter, and yes or no by y or n. `send` is given the answer. */
function askFor(title, item, kind, send, more = []) {
  const problem = h("p.wrong", { role: "alert" });
  const submit = (answer) => send(answer).then(() => sheet.close(), (error) => put(problem, capital(error.message)));
  const closed = {
    choice: item.options.map(({ letter, text }) => [letter, letter, text]),
    "yes/no": [["Y", "yes", "Yes"], ["N", "no", "No"]],
  }[kind];
  const choices = [...(closed ?? []), ...more];
  const input = h("input", { required: true, autofocus: true, autocomplete: "off", placeholder: HINTS[kind] });
  const onsubmit = (event) => {
    event.preventDefault();
    submit(input.value);
  };
  const choice = ([key, answer, text]) => h("button.choice", { onclick: () => submit(answer) }, h("kbd", key), text);
  const sheet = dialog(
    title,
    h("p.quiet", item.question),
    !closed && h("form.stack", { onsubmit }, h("label.stack", "Answer", input), h("button.primary", "Save")),
    h(".stack.choices", choices.map(choice), problem),
  );
  sheet.addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
    const chosen = !(ctrlKey || metaKey || target === input) && choices.find(([own]) => own === key.toUpperCase());
    if (chosen) submit(chosen[1]);
  });
}

export function review(run, { item, trial, review: state }, refresh) {
  async function send(body, done) {
    const saved = await ask("correction", { run }, { method: "POST", body });
    toast(done, !body.undo && [" Press ", h("kbd", "u"), " to undo."]);
    if (saved.item === item.id) refresh();
    else go(changed({ item: saved.item, trial: null, clean: null }), { replace: true });
  }
  const now = (body, done) => () => send(body, done).catch((error) => toast(capital(error.message)));
  const hasAnswer = state.kind !== "caption";
  const correct = (answer) => send({ item: item.id, answer }, "The ground truth is corrected.");
  const read = (answered) => send({ item: item.id, trial: trial.id, answered }, "The reply is read.");
  const actions = [
    hasAnswer && ["c", "Correct the ground truth", () => askFor("The right answer is", item, state.kind, correct)],
    hasAnswer &&
      trial?.reply != null && [
        "r",
        "Say what the reply answered",
        () => askFor("This reply answered", item, state.kind, read, [["0", "", "Nothing"]]),
      ],
    !state.excluded && ["x", "Exclude this item", now({ item: item.id, exclude: true }, "The item is excluded.")],
    ["u", "Undo the last correction", now({ undo: true }, "The last correction is undone.")],
  ].filter(Boolean);
  const restore = now({ item: item.id, undo: true }, "The item's last correction is undone.");
  const { suspect, was, excluded } = state;
  const node = h(
    "section.review",
    h("h2", "Review"),
    excluded && h("p.wrong", "Excluded from every metric. ", h("button.more", { onclick: restore }, "Include it")),
    was && !excluded && h("p", `Corrected from “${was}”. `, h("button.more", { onclick: restore }, "Restore")),
    suspect && h("p.wrong", `A likely label error: ${suspect.runs.join(" and ")} also answer “${suspect.answer}”.`),
    actions.map(([key, label, onclick]) => h("button.choice", { onclick, "data-key": key }, h("kbd", key), label)),
  );
  return { node, keys: Object.fromEntries(actions.map(([key, , action]) => [key, action])) };
}
