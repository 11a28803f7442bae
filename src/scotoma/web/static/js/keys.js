// Keyboard shortcuts, and the sheet that lists them.
import { go } from "./address.js";
import { TABS, tabAddress } from "./bar.js";
import { h } from "./dom.js";
import { dialog } from "./parts/dialog.js";

const SHEET = {
  Anywhere: [
    ["1 … 6", "Overview, Breakdown, Explore, Selections, Compare, Causes"],
    ["0", "All runs"],
    ["?", "This sheet"],
  ],
  Explore: [
    ["/", "Search"],
    ["s", "Save what is shown"],
    ["l", "Switch between the grid and the list"],
    ["f", "Filter by a field"],
    ["Esc", "Clear the lasso or slice"],
    ["← ↑ → ↓", "Move in the grid; on the map, pan"],
    ["+ −", "Zoom the map"],
    ["Enter", "On the map, select all that is in view"],
  ],
  "One item": [
    ["← →", "Previous and next item"],
    ["[ ]", "Previous and next trial"],
    ["c", "Correct the ground truth"],
    ["r", "Say what the reply answered"],
    ["x", "Exclude the item"],
    ["y n", "Grade a drawing right or wrong"],
    ["u", "Undo the last correction or grade"],
    ["Esc", "Back to Explore"],
  ],
};

export function showKeys() {
  const part = ([title, rows]) => [
    h("h3", title),
    h(
      "dl.keys",
      rows.map(([keys, does]) => [
        h(
          "dt",
          keys.split(" ").map((key) => (key === "…" ? key : h("kbd", key))),
        ),
        h("dd", does),
      ]),
    ),
  ];
  dialog("Keyboard", Object.entries(SHEET).map(part));
}

export function listenToKeys(keysOfView) {
  const everywhere = { "?": showKeys, 0: () => go("/") };
  TABS.forEach((view, place) => (everywhere[place + 1] = () => tabAddress(view) && go(tabAddress(view))));
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    const isTyping = target.matches("select, textarea, input:not([type=range], [type=checkbox])");
    const isSliding = target.matches("[type=range]") && key.startsWith("Arrow");
    const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
    if (isTyping || isSliding || isTaken || document.querySelector("dialog[open]")) return;
    const action = keysOfView()[key] ?? everywhere[key];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
