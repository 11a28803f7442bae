// A person's grade of a drawing, by button or key. It overrides the judge's.
import { changed, go } from "../address.js";
import { h } from "../dom.js";
import { toast } from "../parts/dialog.js";
import { ask } from "../server.js";

// The grades given in this tab, each with the one that it replaced and where its drawing shows.
const given = (run) => JSON.parse(sessionStorage.getItem(`grades ${run}`) ?? "[]");
const keep = (run, grades) => sessionStorage.setItem(`grades ${run}`, JSON.stringify(grades.slice(-500)));
const save = (run, trial, correct) => ask("grade", { run }, { method: "POST", body: { trial, correct } });

// One at a time, so that an undo pressed while a grade is on its way undoes that grade.
let queue = Promise.resolve();
const inTurn = (work) => (queue = queue.then(work).catch((error) => toast(`Not saved: ${error.message}`)));

/** Grading moves on, so the last grade is seldom that of the drawing now shown. */
async function undo(run) {
  const last = given(run).at(-1);
  if (!last) return toast("There is no grade to undo.");
  await save(run, last.trial, last.before);
  keep(run, given(run).slice(0, -1));
  go(last.address, { replace: true });
}

export function grading(run, trial, next, stay) {
  const by = (who) => trial.verdicts.find((each) => each.by === who)?.correct ?? null;
  const step = { trial: trial.id, before: by("person"), address: changed({ trial: trial.id }) };
  let isSent = false; // a second key, pressed before the next drawing shows, must not grade this one again
  const grade = (correct) => () => {
    if (isSent) return;
    isSent = true;
    inTurn(async () => {
      await save(run, trial.id, correct).catch((error) => {
        isSent = false;
        throw error;
      });
      keep(run, [...given(run), step]);
      (correct === null ? stay : next)();
    });
  };
  const keys = { y: grade(true), n: grade(false), u: () => inTurn(() => undo(run)) };
  const button = (key, label, tone, isChosen) =>
    h(
      "button",
      { onclick: keys[key], class: tone, "aria-pressed": isChosen, "data-key": key },
      label,
      h("kbd", key),
    );
  const node = h(
    "section.grading",
    h("h3", "Your grade"),
    h("p", trial.criterion),
    h(
      ".row.tight",
      button("y", "✓ Right", "right", by("person") === true),
      button("n", "✗ Wrong", "wrong", by("person") === false),
      by("person") !== null && h("button", { onclick: grade(null) }, "Clear"),
      given(run).length > 0 && button("u", "Undo last grade"),
    ),
    h(
      "small.quiet",
      by("judge") === null ? "No judge has graded it." : `The judge said ${by("judge") ? "right" : "wrong"}.`,
    ),
  );
  return { node, keys };
}
