// All the trials on which two runs part: as cards, and one by one with both replies side by side.

import { changed, go, pick, to } from "../address.js";
import { h } from "../dom.js";
import { card } from "../parts/card.js";
import { labelled, menu } from "../parts/controls.js";
import { sheetButtons } from "../parts/download.js";
import { icon } from "../parts/icons.js";
import { empty } from "../parts/states.js";
import { ask } from "../server.js";
import { count, plural } from "../words.js";
import { exchange } from "./exchange.js";
import { answers, fields } from "./facts.js";
import { stepper } from "./item.js";
import { askToSave } from "./saving.js";

const PAGE = 40;
const DIRECTIONS = { worse: "B is worse", better: "B is better", other: "Changed otherwise" };
const isLevel = (key) => /^(at|is)\./.test(key);

async function cardsOf(entries, runs, signal) {
  const side = (run, at) =>
    ask("trials", { run, item: entries.map((each) => each.items[at]), trial: entries.map((each) => each.trials[at]) }, { signal });
  const [first, second] = await Promise.all(runs.map(side));
  const before = new Map(first.cards.map((each) => [each.trial, each.now]));
  const earlier = new Map(entries.map(({ trials }) => [trials[1], before.get(trials[0])]));
  return second.cards.map((own) =>
    card({ ...own, before: earlier.get(own.trial) }, changed({ trial: own.trial }), { "data-key": own.trial }),
  );
}

/** It fetches a page at a time, as its end comes into view. */
async function gallery(entries, runs, signal) {
  const [cards, end] = [h(".cards", await cardsOf(entries.slice(0, PAGE), runs, signal)), h("div")];
  let loaded = PAGE;
  const watcher = new IntersectionObserver(
    async ([{ isIntersecting }]) => {
      if (!isIntersecting || loaded >= entries.length) return;
      watcher.disconnect();
      cards.append(...(await cardsOf(entries.slice(loaded, (loaded += PAGE)), runs)));
      watcher.observe(end);
    },
    { rootMargin: "600px" },
  );
  watcher.observe(end);
  return [cards, end];
}

async function sideBySide(entries, place, runs, signal) {
  const { items, trials } = entries[place];
  const sides = await Promise.all(runs.map((run, at) => ask("item", { run, item: items[at], trial: trials[at] }, { signal })));
  const { item } = sides[1];
  const [before, after] = [-1, 1].map((step) => entries[place + step] && changed({ trial: entries[place + step].trials[1] }));
  const back = changed({ trial: null });
  const pane = ({ trial }, at) => exchange({ ...trial, title: `${"AB"[at]}: ${runs[at]}` }, null, item);
  const own = to("item", { run: runs[1], item: item.id, trial: trials[1] });
  const node = h(
    "div",
    h(".conditions", stepper(item.id, [place, entries.length], [back, "Differences"], { before, after })),
    h(
      ".item",
      h(".trial", h("header.row", h("h1", item.question || `Item ${item.id}`)), h(".pair", sides.map(pane))),
      h("aside.facts", answers(item), fields(item), h("section", h("p", h("a", { href: own }, "Review this item in B")))),
    ),
  );
  const move = (address) => () => address && go(address, { replace: true });
  return { title: "Difference", node, keys: () => ({ ArrowLeft: move(before), ArrowRight: move(after), Escape: () => go(back) }) };
}

export async function differences({ query, signal, load }) {
  const runs = [query.run, query.with];
  const levels = pick(query, isLevel);
  const data = await load("differences", { run: runs, probe: query.probe, ...levels });
  const having = (direction) => data.entries.filter((each) => !direction || each.direction === direction);
  const entries = having(query.show);
  const place = entries.findIndex((each) => each.trials[1] === query.trial);
  if (place >= 0) return sideBySide(entries, place, runs, signal);

  const items = [...new Set(entries.map((each) => each.items[1]))];
  const chip = ([key, label]) =>
    h("a.chip", { href: changed({ show: key }), "aria-current": key === query.show }, label, h("b", count(having(key).length)));
  const tag = ([key, value]) =>
    h("a.tag", { href: changed({ [key]: null }), title: "Remove this filter" }, `${key.slice(3)}: ${value}`, icon("close"));
  const title = data.probes.find(([name]) => name === data.probe)?.[1];
  const focus = { title, keys: [], query: { probe: data.probe, ...pick(query, (key) => key.startsWith("at.")) } };
  const origin = [`differs from ${runs[0]}`, DIRECTIONS[query.show]].filter(Boolean);
  const save = () => items.length && askToSave(items, focus, origin, runs[1]);
  const rows = () => ({
    query: { run: runs[1], against: runs[0] },
    body: {
      items: entries.map((each) => each.items[1]),
      trials: entries.map((each) => each.trials[1]),
      others: entries.map((each) => [each.items[0], each.trials[0]]),
    },
  });
  const node = h(
    "div",
    h(
      ".conditions",
      h("a.button", { href: to("compare", { with: runs[1] }) }, icon("left"), "Compare"),
      labelled("condition", menu("Condition", data.probes, data.probe, (probe) => to("differences", { with: runs[1], probe }))),
      h(".outcomes", [[undefined, "All"], ...Object.entries(DIRECTIONS)].map(chip)),
      Object.entries(levels).map(tag),
      h("span.grow"),
      h(
        ".row.tight",
        sheetButtons(rows, !entries.length),
        h("button.primary", { onclick: save, disabled: !items.length }, icon("save"), "Save selection"),
      ),
    ),
    h(
      ".page",
      h(
        "header.title",
        h("h1", `${plural(entries.length, "changed answer")} on ${plural(items.length, "item")}`),
        h("p.quiet", `Each card has the answer of A (${runs[0]}), then that of B (${runs[1]}). Regressions come first.`),
      ),
      entries.length ? await gallery(entries, runs, signal) : empty("The runs agree here", "Choose another condition, or remove a filter."),
    ),
  );
  return { title: "Differences", node, keys: () => ({ s: save }) };
}
