// The bar at the top: the run, the views, and whether the run is in progress.
import { conditionOf, go, here, pick, search, to } from "./address.js";
import { h, put } from "./dom.js";
import { showKeys } from "./keys.js";
import { icon } from "./parts/icons.js";
import { isDark } from "./parts/colours.js";
import { statePill } from "./parts/states.js";

export const TABS = ["overview", "tasks", "explore", "selections", "compare", "causes"];
const OF_A_RUN = ["overview", "tasks", "explore", "causes"];
const LABELS = { tasks: "breakdown" };
const PARENTS = { item: "explore", differences: "compare" };

const bar = document.getElementById("bar");
const state = h(".pulse", { role: "status" });
let names = [];

export function tabAddress(view) {
  const { query } = here();
  const run = query.run ?? names[0];
  if (!run && OF_A_RUN.includes(view)) return null;
  const isConditioned = ["tasks", "explore", "item"].includes(here().view) && ["tasks", "explore"].includes(view);
  const left = JSON.parse(sessionStorage.getItem(`${view} ${run}`) ?? "{}");
  // A view comes back as it was left, unless another condition has been chosen since.
  const isOther = isConditioned && search(conditionOf(left)) !== search(conditionOf(query));
  const kept = isOther ? { ...pick(left, (key) => !/^(probe|at\..*|show|slice)$/.test(key)), ...conditionOf(query) } : left;
  return to(view, { ...kept, run });
}

function rememberView({ view, query }) {
  if (query.run && ["tasks", "explore", "compare", "causes"].includes(view))
    sessionStorage.setItem(`${view} ${query.run}`, JSON.stringify(query));
}

export function drawBar() {
  const { view, query } = here();
  const current = PARENTS[view] ?? view;
  rememberView(here());
  const tab = (name) =>
    h(
      "a",
      { href: tabAddress(name), "aria-current": name === current ? "page" : null, "data-key": name },
      LABELS[name] ?? name,
    );
  const onchange = (event) =>
    go(to(OF_A_RUN.includes(current) ? current : "overview", { run: event.target.value }));
  const listed = [...new Set([...names, query.run].filter(Boolean))];
  put(
    bar,
    h("a.brand", { href: "/", title: "All runs" }, h("img", { src: "/static/icon.svg", alt: "" }), "scotoma"),
    listed.length > 0 &&
      h(
        "select.runs",
        { "aria-label": "Run", "data-key": "run", onchange },
        !query.run && h("option", { selected: true, disabled: true }, "Choose a run"),
        listed.map((name) => h("option", { value: name, selected: name === query.run }, name)),
      ),
    h("nav", { "aria-label": "Views" }, TABS.map(tab)),
    state,
    h(
      "button.plain",
      { onclick: showKeys, "aria-label": "Keyboard shortcuts", title: "Keyboard shortcuts (?)" },
      icon("keys"),
    ),
    h(
      "button.plain",
      { onclick: switchTheme, "aria-label": "Switch between light and dark", title: "Light or dark" },
      icon("theme"),
    ),
  );
}

export function drawPulse(pulse) {
  if (!pulse) put(state, h("span.pill.wrong", "Server not answering"));
  else put(state, statePill(pulse));
  if (pulse && [...pulse.runs].sort().join("\n") !== [...names].sort().join("\n")) {
    names = pulse.runs;
    drawBar();
  }
}

function switchTheme() {
  localStorage.theme = document.documentElement.dataset.theme = isDark() ? "light" : "dark";
  dispatchEvent(new Event("themechange"));
}
