// The map with its controls, and the list of slices under it.
import { changed, conditionOf, filtersOf, go, here, to } from "../address.js";
import { h, put } from "../dom.js";
import { segments } from "../parts/controls.js";
import { icon } from "../parts/icons.js";
import { picture } from "../parts/picture.js";
import { empty, failure, working } from "../parts/states.js";
import { ask, latest } from "../server.js";
import { capital, percent } from "../words.js";
import { colouring } from "./colouring.js";
import { encodePicked } from "./picked.js";
import { scatter } from "./scatter.js";
import { sliceList } from "./slices.js";

const USUAL_ALPHA = "0.1";
const FIRST_TIME = "A run's first map is the slow one. The grid works meanwhile.";
const ALPHA =
  "How much likeness of errors counts beside likeness of images. A high alpha makes clusters of errors even from noise.";

export function mapPanel(onFound) {
  const [controls, legend, cover, slices] = [
    h(".controls"),
    h(".key"),
    h(".cover"),
    h("section.slices", { "aria-label": "Slices" }),
  ];
  const nextSignal = latest();
  let [found, key, version, last] = [null, null, null, null];
  let isOutdated = false; // the last map stays, dimmed, so that its points can glide to the next

  const plot = scatter({
    onLasso: (places) =>
      go(
        changed({
          picked: places.length ? encodePicked(places, last.data.ids.length) : null,
          slice: null,
          selection: null,
        }),
      ),
    onOpen: (place) => go(to("item", { ...filtersOf(here().query), item: last.data.ids[place] })),
    describe: ({ place, address }) => {
      const { ids, errors, measure, fields } = last.data;
      const category = fields.category?.values[fields.category.codes[place]];
      return [
        address && picture(address),
        h("b", `Item ${ids[place]}`),
        h(
          "p.quiet",
          category && `${category} · `,
          errors[place] == null ? "not measured" : `${measure} ${percent(errors[place])}`,
        ),
      ];
    },
  });

  async function fetchMap() {
    const { query } = here();
    const signal = nextSignal();
    isOutdated = true;
    try {
      const onProgress = (progress) => put(cover, working(progress, found ? "" : FIRST_TIME));
      found = await ask(
        "map",
        { run: query.run, ...conditionOf(query), task: query.task, alpha: query.alpha, version },
        { signal, onProgress },
      );
      put(cover, found.unavailable && empty("No map for this condition", capital(found.unavailable)));
      if (found.unavailable) found = null;
    } catch (error) {
      if (signal.aborted) return;
      found = null;
      put(cover, failure(error, fetchMap));
    }
    isOutdated = false;
    onFound();
  }

  function drawControls(query, data, kind, hasPictures) {
    const alpha = query.alpha ?? USUAL_ALPHA;
    const value = h("output", alpha);
    const slider = h("input", {
      type: "range",
      min: 0,
      max: 0.9,
      step: 0.1,
      value: alpha,
      "data-key": "alpha",
      oninput: () => put(value, slider.value),
      onchange: () => go(changed({ alpha: slider.value, slice: null })),
    });
    const kinds = [
      ["error", "Error"],
      ["slice", "Slice"],
      ...(data.fields.category?.values.length > 1 ? [["category", "Category"]] : []),
    ];
    put(
      controls,
      segments("Colour by", kinds, kind, (colour) => changed({ colour }), { replace: true }),
      segments(
        "Marks",
        [
          ["pictures", "Pictures"],
          ["dots", "Dots"],
        ],
        hasPictures ? "pictures" : "dots",
        (marks) => changed({ marks }),
        { replace: true },
      ),
      h("label.alpha", { title: ALPHA }, "alpha", slider, value),
    );
  }

  function draw(data, shown) {
    last = { data, shown };
    const { query } = here();
    const hasPictures = query.marks ? query.marks === "pictures" : data.ids.length <= 400;
    const kind = query.colour ?? "error";
    drawControls(query, data, kind, hasPictures);
    const update = () => {
      version = data.version;
      fetchMap();
    };
    put(
      slices,
      found &&
        sliceList(
          found,
          query.slice,
          version !== data.version && h("button.more", { onclick: update }, "The run has changed: update"),
        ),
    );
    slices.inert = isOutdated;
    put(legend);
    if (!found) return plot.show([], false);
    const placeOf = new Map(data.ids.map((id, place) => [id, place]));
    const sliceOf = new Map(found.items.map((id, at) => [placeOf.get(id), found.slice_of[at]]));
    const [colours, lit] = [colouring(kind, data, found, sliceOf), new Set(shown)];
    const point = (id, at) => {
      const place = placeOf.get(id);
      const [x, y] = found.positions[at];
      return {
        place,
        x,
        y,
        colour: colours.of(place),
        weight: data.errors[place] ?? -1,
        isLit: lit.has(place),
        address: found.pictures[at],
      };
    };
    plot.show(
      found.items.map(point).filter((each) => each.place !== undefined),
      hasPictures,
    );
    put(legend, colours.legend);
  }

  const redraw = () => last && draw(last.data, last.shown);
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  addEventListener("themechange", redraw);
  scheme.addEventListener("change", redraw);
  const fit = h(
    "button.plain.fit",
    { onclick: plot.fit, "aria-label": "Fit the map", title: "Fit the map" },
    icon("fit"),
  );
  return {
    node: h(
      ".atlas",
      h(
        "section.map",
        { "aria-label": "Map" },
        controls,
        h(".stage", plot.node, fit, cover),
        h(".foot", legend, h("span.hint", "Drag to lasso · scroll to zoom · Shift-drag to pan")),
      ),
      slices,
    ),
    found: () => (isOutdated ? null : found),
    follow(query, data) {
      const wanted = JSON.stringify([data.focus.query, query.task, query.alpha ?? USUAL_ALPHA]);
      if (wanted === key) return;
      [key, version] = [wanted, data.version];
      fetchMap();
    },
    draw,
    stress: (id) => plot.stress(last?.data.ids.indexOf(id)),
    close() {
      nextSignal();
      plot.close();
      removeEventListener("themechange", redraw);
      scheme.removeEventListener("change", redraw);
    },
  };
}
