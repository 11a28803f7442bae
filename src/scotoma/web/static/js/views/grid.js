// The grid of cards, or the list. It fetches a page at a time, as it is scrolled.
import { filtersOf, here, shownBy, to } from "../address.js";
import { h, put } from "../dom.js";
import { card } from "../parts/card.js";
import { empty, failure } from "../parts/states.js";
import { ask, latest } from "../server.js";
import { listHead, listRow, listedFields } from "./list.js";
import { leaveTrail } from "./trail.js";

const PAGE = 40;

function moveFocus(event) {
  const cards = [...event.currentTarget.children];
  const across = cards.filter((each) => each.offsetTop === cards[0].offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  if (!step) return;
  event.preventDefault();
  cards[cards.indexOf(event.target) + step]?.focus();
}

/** `onPoint` is told the item under the pointer or the keyboard's focus. */
export function pictureGrid(onPoint) {
  const point = ({ target }) => onPoint(target.closest(".card")?.dataset.item);
  const cards = h(".cards", {
    onkeydown: moveFocus,
    onpointerover: point,
    onfocusin: point,
    onpointerleave: point,
  });
  const rows = h("tbody");
  let [fields, note] = [null, null]; // the list's columns, or null for the grid
  const node = h(".grid", { onscroll: () => scrolled() });
  const nextSignal = latest();
  let [trail, drawn, loaded, signal, isLoading] = [null, null, 0, null, false];

  async function fetchCards(from, until) {
    const filters = filtersOf(here().query);
    const [made, columns] = [[], fields?.join("\n")];
    for (let start = from; start < Math.min(until, trail.ids.length); start += PAGE) {
      const page = await ask("cards", { ...filters, columns, item: trail.ids.slice(start, start + PAGE) }, { signal });
      made.push(
        ...page.cards.map((each) =>
          (fields ? listRow : card)(each, to("item", { ...shownBy(here().query), item: each.item, trial: each.trial }), {
            "data-key": `item ${each.item}`,
            "data-item": each.item,
          }),
        ),
      );
    }
    loaded = until;
    return made;
  }

  async function load(work) {
    const own = signal;
    isLoading = true;
    try {
      await work();
    } catch (error) {
      if (!own.aborted) put(node, failure(error, start));
    }
    if (own === signal) isLoading = false;
  }

  function start() {
    signal = nextSignal();
    if (!trail.ids.length)
      return put(node, empty("No item passes these filters", note || "Remove one above, or choose another outcome."));
    load(async () => {
      put(fields ? rows : cards, await fetchCards(0, trail.loaded ?? PAGE));
      if (fields) put(node, h("table.list.items", listHead(fields, here().query.sort), rows));
      else if (!cards.parentNode) put(node, cards);
      node.scrollTop = trail.scroll;
    });
  }

  function scrolled() {
    if (isLoading || !node.isConnected) return;
    Object.assign(trail, { scroll: node.scrollTop, loaded });
    const isNearEnd = node.scrollHeight - node.scrollTop < 2 * node.clientHeight;
    if (isNearEnd && loaded < trail.ids.length)
      load(async () => (fields ? rows : cards).append(...(await fetchCards(loaded, loaded + PAGE))));
  }

  return {
    node,
    show(ids, data) {
      const { query } = here();
      [fields, note] = [query.layout === "list" ? listedFields(data.columns, query) : null, data.note];
      const key = JSON.stringify([ids, data.version, shownBy(query)]);
      trail = leaveTrail(query.run, ids, location.pathname + location.search);
      if (key !== drawn) start();
      drawn = key;
    },
    wait(state) {
      drawn = null;
      put(node, state);
    },
    close: nextSignal,
  };
}
