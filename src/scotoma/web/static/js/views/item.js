// One item: a trial beside the one that it is compared with, and all the item's other trials.
import { changed, filtersOf, go, shownBy, to } from "../address.js";
import { h, put } from "../dom.js";
import { icon } from "../parts/icons.js";
import { empty } from "../parts/states.js";
import { ask } from "../server.js";
import { count as inWords } from "../words.js";
import { exchange } from "./exchange.js";
import { answers, fields, itemAddress, trialAddress, trialMap } from "./facts.js";
import { grading } from "./grading.js";
import { decodePicked } from "./picked.js";
import { review } from "./review.js";
import { leaveTrail, trailOf } from "./trail.js";

const PICTURE_WAIT_MS = 300;

/** The items to step through: those that Explore showed, or would show under this address. */
async function neighbours(query, signal) {
  if (trailOf(query.run, query.item)) return trailOf(query.run, query.item);
  const [{ ids, shown }, selection] = await Promise.all([
    ask("explore", filtersOf(query), { signal }),
    query.selection && ask("selection", { name: query.selection }, { signal }),
  ]);
  const [saved, picked] = [selection && new Set(selection.items), query.picked && decodePicked(query.picked, ids.length)];
  const isShown = (place) => (!saved || saved.has(ids[place])) && (!picked || picked.includes(place));
  const listed = shown.filter(isShown).map((place) => ids[place]);
  return leaveTrail(
    query.run,
    listed.includes(query.item) ? listed : [query.item, ...listed],
    to("explore", shownBy(query)),
  );
}

/** So that the last pictures stay until the next can take their place, and a slider does not flicker. */
const decoded = (panes) =>
  Promise.allSettled(
    (panes ?? []).flatMap((pane) => [...(pane?.querySelectorAll("img") ?? [])]).map((each) => each.decode()),
  );

/** Step 0 is the unchanged item. It is made once, so that a drag carries on while the view changes under it. */
function stepSlider() {
  let steps = [];
  const oninput = () => go(changed(steps[input.value].changes), { replace: true });
  const input = h("input", { type: "range", min: 0, "data-key": "step", oninput });
  const [name, ticks] = [h("span"), h(".ticks", { "aria-hidden": true })];
  const node = h("label.slider", name, h("span.track", input, ticks));
  const follow = (slider, trial, isClean) => {
    node.hidden = !slider;
    if (!slider) return;
    const asked = slider.steps.map((each) => ({
      step: each.step,
      changes: { trial: each.trial, clean: null },
    }));
    steps = [{ step: 0, changes: { trial: trial.id, clean: 1 } }, ...asked];
    const at = isClean ? 0 : 1 + slider.steps.findIndex((each) => each.trial === trial.id);
    Object.assign(input, { max: steps.length - 1, value: at });
    input.setAttribute("aria-valuetext", steps[at].step);
    put(name, slider.along);
    put(
      ticks,
      steps.map((each, place) => h("span", { class: place === at && "chosen" }, each.step)),
    );
  };
  return { node, follow };
}

/** The addresses that the arrows, the brackets and a grade lead to. One that leads nowhere is undefined. */
function ways({ item, trial, groups }, trail) {
  const lines = groups.flatMap((group) => group.lines.map((line) => line.trials.map((each) => each.trial)));
  const beside = (list, own, step) => list[list.indexOf(own) + step];
  const [before, after] = [-1, 1].map((step) => itemAddress(beside(trail.ids, item.id, step)));
  const [earlier, later] = [-1, 1].map((step) => trialAddress(beside(lines.flat(), trial?.id, step)));
  const same = trialAddress(trial?.id);
  const endsLine = lines.some((line) => line.at(-1) === trial.id);
  return { before, after, earlier, later, same, onwards: (endsLine ? after : later) ?? same };
}

export function stepper(id, [place, count], [back, label], { before, after }) {
  const arrow = (href, name, label) =>
    h(
      "a.button",
      { href, "data-replace": true, "aria-label": label, title: label, "data-key": name },
      icon(name),
    );
  return [
    h("a.button", { href: back }, icon("left"), label),
    h("span.grow.clip", h("span.quiet", "Item "), h("b", id)),
    h("span.quiet", `${inWords(place + 1)} of ${inWords(count)}`),
    h(".row.tight", arrow(before, "left", "Previous item"), arrow(after, "right", "Next item")),
  ];
}

export async function item(first) {
  const [bar, title, pair, side] = [h(".conditions"), h("h1"), h(".pair"), h("aside.facts")];
  const slider = stepSlider();
  const move = (address) => () => address && go(address, { replace: true });
  let keys = {};

  async function update({ query, signal, load, refresh }) {
    const data = await load("item", { ...filtersOf(query), item: query.item, trial: query.trial });
    const { item, trial, parent, groups } = data;
    const isPlanned = trial || data.review?.excluded;
    const trail = isPlanned ? await neighbours(query, signal) : { ids: [item.id], address: to("explore") };
    const corrections = data.review && review(query.run, data, refresh);
    const way = ways(data, trail);
    const grades = trial?.drawn && grading(query.run, trial, move(way.onwards), move(way.same));
    const isClean = Boolean(query.clean && parent);
    const panes = trial && [
      parent && exchange(parent, null, item),
      exchange(isClean ? parent : trial, parent, item, grades?.node),
    ];
    await Promise.race([decoded(panes), new Promise((resume) => setTimeout(resume, PICTURE_WAIT_MS))]);
    signal.throwIfAborted();
    keys = {
      ArrowLeft: move(way.before),
      ArrowRight: move(way.after),
      "[": move(way.earlier),
      "]": move(way.later),
      Escape: () => go(trail.address),
      ...corrections?.keys,
      ...grades?.keys,
    };
    put(bar, stepper(item.id, [trail.ids.indexOf(item.id), trail.ids.length], [trail.address, "Explore"], way));
    put(title, item.question || (item.references.length ? "Caption this image" : `Item ${item.id}`));
    pair.classList.toggle("alone", !parent);
    pair.classList.toggle("worded", Boolean(parent) && String(parent.pictures) === String(trial.pictures));
    put(pair, 
      panes ??
        (isPlanned
          ? empty("Excluded", "Its trials are set aside, and count in no metric.")
          : empty("Not asked yet", "This item's trials show here once the run reaches it.")),
    );
    put(
      side,
      answers(item),
      corrections?.node,
      groups.length > 0 && trialMap(groups, (isClean ? parent : trial).id),
      fields(item),
    );
    slider.follow(parent && data.slider, trial, isClean);
  }

  await update(first);
  const node = h("div", bar, h(".item", h(".trial", h("header.row", title, slider.node), pair), side));
  return { title: "Item", node, update, keys: () => keys };
}
