// What stands in for a view that is empty, loading or failed. Each says what to do next.
import { h } from "../dom.js";
import { capital, count, withCode } from "../words.js";

export const empty = (title, advice, ...more) => h(".state", h("h2", title), h("p", withCode(advice)), more);

export function working(
  { stage, done, total, seconds },
  advice = "It is kept once done, so the next views come at once.",
) {
  return h(
    ".state",
    { role: "status" },
    h("h2", capital(stage)),
    h("progress", total ? { value: done, max: total } : {}),
    h(
      "p",
      [total && `${count(done)} of ${count(total)}`, seconds > 1 && `${seconds} s`]
        .filter(Boolean)
        .join(" · "),
    ),
    h("p", advice),
  );
}

export const failure = (error, retry) =>
  h(
    ".state",
    { role: "alert" },
    h("h2", "This cannot be shown"),
    h("p", withCode(capital(error.message))),
    h(
      ".row",
      h("button", { onclick: () => retry() }, "Try again"),
      h("a.button", { href: "/" }, "See all runs"),
    ),
  );


/** Nothing, for a run that is complete. */
export const statePill = ({ state, words, reason }) =>
  state === "running"
    ? h("span.pill.live", capital(words))
    : state === "stopped" && h("span.pill.wrong", { title: reason }, "Stopped");
