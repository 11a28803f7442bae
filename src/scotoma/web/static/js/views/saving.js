// Ask for a name, and save some items under it.
import { here, to } from "../address.js";
import { h, put } from "../dom.js";
import { dialog, toast } from "../parts/dialog.js";
import { ask } from "../server.js";
import { capital, plural } from "../words.js";

export function askToSave(items, focus, filters, run = here().query.run) {
  const origin = filters.join("; ") || "all items";
  const name = h("input", {
    required: true,
    autofocus: true,
    autocomplete: "off",
    placeholder: "such as snowy-streets",
  });
  const problem = h("p.wrong", { role: "alert" });
  const condition = [
    focus.title,
    ...focus.keys.filter((each) => each.level != null).map((each) => `${each.key} ${each.level}`),
  ];

  async function save(event, replace) {
    event.preventDefault();
    try {
      const body = { name: name.value.trim(), origin, items, replace };
      const saved = await ask(
        "selection",
        { run, ...focus.query },
        { method: "POST", body },
      );
      sheet.close();
      toast(`Saved “${saved.name}”. `, h("a", { href: to("selections") }, "Export it from Selections"));
    } catch (error) {
      const isTaken = error.message.includes("already");
      const onclick = (click) => save(click, true);
      put(problem, capital(error.message), isTaken && [" ", h("button", { type: "button", onclick }, "Replace")]);
    }
  }

  const sheet = dialog(
    `Save ${plural(items.length, "item")}`,
    h("p.quiet", `${condition.join(", ")}; ${origin}.`),
    h("form.stack", { onsubmit: (event) => save(event, false) }, h("label.stack", "Name", name), problem, h("button.primary", "Save")),
  );
}
