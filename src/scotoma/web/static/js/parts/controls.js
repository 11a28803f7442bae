// Controls that change the address.
import { changed, go, here, pick, to } from "../address.js";
import { h } from "../dom.js";
import { plural } from "../words.js";

const MOST_SEGMENTS = 7;

/** `options` are [value, label] pairs, and `address` gives the address that a value leads to. */
export function segments(label, options, chosen, address, { replace = false } = {}) {
  const segment = ([value, text]) =>
    h(
      "a",
      {
        href: address(value),
        "aria-current": value === chosen,
        "data-key": `${label} ${value}`,
        "data-replace": replace,
      },
      text,
    );
  return h(".segments", { role: "group", "aria-label": label }, options.map(segment));
}

export function menu(label, options, chosen, address) {
  const onchange = ({ target }) => go(address(options[target.selectedIndex][0]));
  return h(
    "select",
    { "aria-label": label, "data-key": label, onchange },
    options.map(([value, text]) => h("option", { selected: value === chosen }, text)),
  );
}

export const labelled = (label, control) => h(".labelled", h("span", label), control);

/** The probe and its levels, which Breakdown and Explore share. */
export function conditionBar(focus, ...more) {
  const { view, query } = here();
  const kept = pick(query, (key) => /^(run|by|(is|has|min|max)\..*|q|picked|selection|colour|marks|alpha|layout|sort)$/.test(key));
  const level = ({ key, level, levels, pools }, place) => {
    const options = [...(pools ? [[null, "all"]] : []), ...levels.map((each) => [each, String(each)])];
    const isShort =
      (place === 0 || focus.keys.length < 3) &&
      options.length <= MOST_SEGMENTS &&
      options.map(([, text]) => text).join("").length < 30;
    return labelled(
      key,
      (isShort ? segments : menu)(key, options, level, (value) =>
        changed({ ...focus.query, [`at.${key}`]: value, slice: null }),
      ),
    );
  };
  return h(
    ".conditions",
    labelled(
      "condition",
      menu("Condition", focus.probes, focus.probe, (probe) => to(view, { ...kept, probe })),
    ),
    focus.keys.map(level),
    h("span.quiet.grow", plural(focus.trials, "trial")),
    more,
  );
}
