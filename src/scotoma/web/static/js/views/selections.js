// Saved selections, to open again or to export.
import { to } from "../address.js";
import { h } from "../dom.js";
import { dialog, toast } from "../parts/dialog.js";
import { saveAs } from "../parts/download.js";
import { icon } from "../parts/icons.js";
import { empty } from "../parts/states.js";
import { ask, request } from "../server.js";
import { capital, levels, plural, when } from "../words.js";
import { covers } from "./runs.js";

function exportButton(name, layout, label) {
  async function onclick() {
    button.disabled = true;
    toast(`Making the images of “${name}”…`);
    try {
      await saveAs(await request("export", { name, layout }), `${name}-${layout}.zip`);
      toast(`Exported “${name}”.`);
    } catch (error) {
      toast(capital(error.message));
    }
    button.disabled = false;
  }
  const button = h("button", { onclick }, icon("download"), label);
  return button;
}

function askToDelete(name, refresh) {
  async function onclick() {
    await ask("selection", { name }, { method: "DELETE" }).catch((error) => toast(capital(error.message)));
    sheet.close();
    refresh();
  }
  const sheet = dialog(
    `Delete “${name}”?`,
    h(
      ".stack",
      h("p.quiet", "Its items and their replies stay in the run."),
      h("button.primary", { onclick }, "Delete it"),
    ),
  );
}

function selectionCard(
  { name, run, items, probe, condition, origin, created, has_run: hasRun, covers: pictures },
  refresh,
) {
  const at = Object.fromEntries(Object.entries(condition ?? {}).map(([key, level]) => [`at.${key}`, level]));
  const href = hasRun && to("explore", { run, probe, ...at, selection: name });
  return h(
    "article.tile",
    h("a", { href, tabindex: -1, "aria-hidden": true }, covers(pictures.slice(0, 4))),
    h(
      ".body",
      h(".row", h("h2.grow", h("a", { href }, name)), h("span.pill", plural(items, "item"))),
      h("p", [run, probe, levels(condition)].filter(Boolean).join(" · ")),
      h("p.quiet", `${capital(origin)} · ${when(created)}`),
      !hasRun && h("p.wrong", "Its run is no longer in this workspace."),
      h(
        ".row.tight.foot",
        hasRun && [exportButton(name, "native", "Items"), exportButton(name, "coco", "COCO")],
        h("span.grow"),
        h("button.plain", { onclick: () => askToDelete(name, refresh) }, "Delete"),
      ),
    ),
  );
}

export async function selections({ query, load, refresh }) {
  const all = (await load("selections")).selections;
  const about = "An export holds the items, their images as the model saw them, and a manifest.";
  const node = all.length
    ? h(
        ".page",
        h("header.title", h("h1", "Selections"), h("p.quiet", about)),
        h(
          ".tiles",
          all.map((each) => selectionCard(each, refresh)),
        ),
      )
    : empty(
        "No selections yet",
        "In Explore, lasso a region or choose a slice, then press Save selection.",
        h(
          "a.button.primary",
          { href: query.run ? to("explore") : "/" },
          query.run ? "Go to Explore" : "Choose a run",
        ),
      );
  return { title: "Selections", node };
}
