// The map, its slices and the grid of pictures, each following the others through the address.
import { changed, filtersOf, go, here } from "../address.js";
import { h, put } from "../dom.js";
import { conditionBar, labelled, menu, segments } from "../parts/controls.js";
import { sheetButtons } from "../parts/download.js";
import { icon } from "../parts/icons.js";
import { working } from "../parts/states.js";
import { ask } from "../server.js";
import { count, plural } from "../words.js";
import { TESTS, askForFilter } from "./filters.js";
import { pictureGrid } from "./grid.js";
import { mapPanel } from "./mappanel.js";
import { decodePicked } from "./picked.js";
import { askToSave } from "./saving.js";
import { searchBox } from "./search.js";

const UNPICKED = { picked: null, slice: null, selection: null };

function filterLabel(key, value) {
  const [, test, field] = /^(is|has|min|max)\.(.*)/.exec(key) ?? [];
  if (key === "q") return `says “${value}”`;
  return test && test !== "is" ? `${field} ${TESTS[test]} ${value}` : `${field ?? key}: ${value}`;
}

/** The sets of items that narrow the grid, each as {label, places, undo}. `places` is null while it is unknown. */
function narrowings(query, data, { found, alike, selection }) {
  const placeOf = new Map(data.ids.map((id, place) => [id, place]));
  const placesOf = (ids) => ids && ids.map((id) => placeOf.get(id));
  const slice = found?.slices.find((each) => String(each.number) === query.slice);
  const picked = query.picked && decodePicked(query.picked, data.ids.length);
  return [
    query.picked && {
      label: picked ? "lasso" : "lasso (dropped: the run has new items)",
      places: picked,
      undo: { picked: null },
    },
    query.slice && {
      label: `slice ${query.slice}${slice ? `: ${slice.name}` : found ? " (no longer found)" : " (waits for the map)"}`,
      places: placesOf(slice?.members),
      undo: { slice: null },
    },
    selection && {
      label: `selection ${selection.name}`,
      places: placesOf(selection.items),
      undo: { selection: null },
    },
    alike && {
      label: `most like “${query.like}”`,
      places: placesOf(alike.items),
      undo: { like: null },
      ranks: true,
    },
    ...Object.entries(query)
      .filter(([key]) => /^((is|has|min|max)\..*|q|error|task|lost|invented)$/.test(key))
      .map(([key, value]) => ({
        label: filterLabel(key, value),
        undo: { [key]: null },
      })),
  ].filter(Boolean);
}

export async function explore(first) {
  const [bar, outcomes, tags] = [
    h("div"),
    h(".outcomes", { role: "group", "aria-label": "Outcome" }),
    h(".narrowings"),
  ];
  const map = mapPanel(draw);
  const [search, grid] = [searchBox(), pictureGrid(map.stress)];
  let [data, dataKey, fetched, shown, made] = [null, null, {}, [], []];
  let isKnown = false; // a slice's members come with the map

  const save = () =>
    isKnown &&
    shown.length &&
    askToSave(
      shown.map((place) => data.ids[place]),
      data.focus,
      made,
    );

  const filter = () => askForFilter(data);
  const layouts = [[undefined, "Grid"], ["list", "List"]];
  const switchLayout = () => go(changed({ layout: here().query.layout ? null : "list" }));
  const node = h(
    ".explore",
    h("h1.unseen", "Explore"),
    bar,
    h(".sides", map.node, h("section.browser", { "aria-label": "Items" }, search.node, outcomes, tags, grid.node)),
  );

  function draw() {
    const { query } = here();
    const narrowed = narrowings(query, data, { ...fetched, found: map.found() });
    const sets = narrowed.filter((each) => each.places).map((each) => new Set(each.places));
    const within = (places) => places.filter((place) => sets.every((set) => set.has(place)));
    const ranked = narrowed.find((each) => each.ranks)?.places;
    isKnown = narrowed.every((each) => !("places" in each) || each.places);
    shown = within(data.shown);
    if (ranked) shown.sort((one, other) => ranked.indexOf(one) - ranked.indexOf(other));
    const chosen = data.outcomes.find((each) => each.key === data.show);
    made = [...narrowed.map((each) => each.label), data.show && chosen.label.toLowerCase()].filter(Boolean);
    const outcome = (each) =>
      h(
        "a.chip",
        {
          title: each.key && "Items with at least one such trial",
          href: changed({ show: each.key }),
          "aria-current": each === chosen,
          "data-key": `show ${each.key}`,
        },
        each.label,
        h("b", count(within(each.items).length)),
      );
    put(outcomes, data.outcomes.map(outcome));
    put(
      tags,
      h("b", { role: "status" }, plural(shown.length, "item")),
      narrowed.map(({ label, undo }) =>
        h(
          "a.tag",
          { href: changed(undo), title: "Remove this filter" },
          h("span.clip", label),
          icon("close"),
        ),
      ),
      h("span.grow"),
      h("button", { onclick: filter, "data-key": "filter" }, "Filter"),
      sheetButtons(() => ({ query: filtersOf(query), body: { items: shown.map((place) => data.ids[place]) } }), !shown.length),
      h(
        "button.primary",
        { onclick: save, disabled: !isKnown || !shown.length, "data-key": "save" },
        icon("save"),
        "Save selection",
      ),
    );
    if (query.layout !== "list") map.draw(data, shown);
    grid.show(
      shown.map((place) => data.ids[place]),
      data,
    );
    node.classList.toggle("listed", query.layout === "list");
  }

  async function update({ query, signal, load, isRefresh }) {
    // A change of address that leaves the filters alone, such as a lasso, needs nothing from the server.
    const key = JSON.stringify(filtersOf(query));
    if (key !== dataKey || isRefresh) data = await load("explore", filtersOf(query));
    dataKey = key;
    const onProgress = (progress) => grid.wait(working(progress, "The first search loads the model."));
    const [alike, selection] = await Promise.all([
      query.like && ask("alike", { run: query.run, text: query.like }, { signal, onProgress }),
      query.selection && ask("selection", { name: query.selection }, { signal }),
    ]);
    fetched = { alike, selection };
    const [field, values] = ["category", data.fields.category?.values];
    const groups = values?.length > 1 && [[undefined, "all"], ...values.map((each) => [each, each])];
    put(
      bar,
      conditionBar(
        data.focus,
        groups &&
          labelled(
            field,
            menu(field, groups, query[`is.${field}`], (value) => changed({ [`is.${field}`]: value })),
          ),
        segments("Layout", layouts, query.layout, (layout) => changed({ layout })),
      ),
    );
    search.follow(query);
    if (query.layout !== "list" || query.slice) map.follow(query, data); // the list has no map, and loads no model
    draw();
  }

  await update(first);
  const keys = () => ({ "/": search.focus, s: save, f: filter, l: switchLayout, Escape: () => go(changed(UNPICKED)) });
  return { title: "Explore", node, update, keys, close: () => [map, grid].forEach((part) => part.close()) };
}
