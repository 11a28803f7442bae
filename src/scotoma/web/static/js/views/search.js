// Search by the words of items and replies, or by what the pictures look like.
import { changed, go } from "../address.js";
import { h } from "../dom.js";
import { icon } from "../parts/icons.js";

export function searchBox() {
  const input = h("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search questions, replies or images",
    maxlength: 500,
  });
  const by = (key) => go(changed({ q: null, like: null, [key]: input.value.trim() }));
  const onsubmit = (event) => {
    event.preventDefault();
    by("q");
  };
  input.addEventListener("keydown", (event) => event.key === "Escape" && input.blur());
  return {
    node: h(
      "form.search",
      { role: "search", onsubmit },
      h("label.grow", icon("search"), input),
      h("button", { title: "Items whose question, reply or fields hold these words" }, "Words"),
      h(
        "button",
        { type: "button", title: "Items whose image looks most like this", onclick: () => by("like") },
        "Looks like",
      ),
    ),
    focus: () => input.select() ?? input.focus(),
    follow(query) {
      if (document.activeElement !== input) input.value = query.q ?? query.like ?? "";
    },
  };
}
