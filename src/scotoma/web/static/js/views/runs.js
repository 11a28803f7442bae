// The workspace's runs, to find, rename, annotate and delete.

import { changed, go, to } from "../address.js";
import { h, put } from "../dom.js";
import { dialog } from "../parts/dialog.js";
import { picture } from "../parts/picture.js";
import { empty, statePill } from "../parts/states.js";
import { ask } from "../server.js";
import { capital, plural, when } from "../words.js";

export const covers = (addresses) =>
  h(".covers", addresses.length ? addresses.map((each) => picture(each)) : picture(null));

function edit(run, refresh) {
  const name = h("input", { value: run.run, required: true, autocomplete: "off" });
  const note = h("input", { value: run.note ?? "", autocomplete: "off", autofocus: true });
  const [problem, danger] = [h("p.wrong", { role: "alert" }), h(".row")];
  const send = (sent) => (event) => {
    event.preventDefault();
    const done = () => sheet.close() ?? refresh();
    ask("run", { run: run.run }, sent()).then(done, (error) => put(problem, capital(error.message)));
  };
  const onsubmit = send(() => ({ method: "POST", body: { name: name.value.trim(), note: note.value } }));
  const confirm = () =>
    put(
      danger,
      h("span.grow.wrong", "Its questions, replies and images are removed for good."),
      h("button.wrong", { type: "button", onclick: send(() => ({ method: "DELETE" })) }, "Delete it"),
    );
  put(danger, h("button.plain", { type: "button", onclick: confirm }, "Delete this run…"));
  const sheet = dialog(
    "Edit the run",
    h("form.stack", { onsubmit }, h("label.stack", "Name", name), h("label.stack", "Note", note), problem, h("button.primary", "Save"), danger),
  );
}

const headline = ({ metric, value }) =>
  metric === "accuracy"
    ? h("span.score", h("b", `${(100 * value).toFixed(1)}%`), " accuracy")
    : h("span.score", h("b", value.toFixed(2)), " mean score");

function runCard(run, refresh) {
  const href = to("overview", { run: run.run });
  return h(
    "article.tile",
    h("a", { href, tabindex: -1, "aria-hidden": true }, covers(run.covers.slice(0, 4))),
    h(
      ".body",
      h(".row", h("h2.grow", h("a", { href, "data-key": run.run }, run.run)), statePill(run), run.imported && h("span.pill", "Imported")),
      h(".row", h("p.grow", run.model), run.headline && headline(run.headline)),
      h("p.quiet.clip", { title: run.data }, run.data),
      run.note && h("p.note", run.note),
      h(".tags", (run.probes.length ? run.probes : ["baseline"]).map((probe) => h("span", probe))),
      h(
        ".row.quiet.foot",
        h("span.grow", plural(run.items, "item"), run.errors > 0 && h("span.wrong", ` · ${plural(run.errors, "failed request")}`)),
        when(run.updated),
        h("button.plain", { onclick: () => edit(run, refresh), "aria-label": `Edit ${run.run}` }, "Edit"),
      ),
    ),
  );
}

export async function runs({ query, load, refresh }) {
  const { workspace, runs } = await load("runs");
  const words = (query.q ?? "").toLowerCase().split(/\s+/);
  const text = ({ run, model, data, note, state }) => [run, model, data, note, state].join("\n").toLowerCase();
  const found = runs.filter((run) => words.every((word) => text(run).includes(word)));
  const filter = h("input", {
    type: "search",
    value: query.q ?? "",
    "aria-label": "Filter the runs",
    "data-key": "filter",
    placeholder: "Name, model, data, note or state",
    onchange: () => go(changed({ q: filter.value }), { replace: true }),
  });
  const node = runs.length
    ? h(
        ".page",
        h("header.title.row", h(".grow", h("h1", "Runs"), h("p.quiet", workspace)), filter),
        found.length ? h(".tiles", found.map((run) => runCard(run, refresh))) : empty("No run has those words", "Try fewer."),
      )
    : empty(
        "No runs yet",
        "Start one with `scotoma demo` or `scotoma run DATA --model MODEL`, and it shows here as it goes.",
        h("p", `This workspace is ${workspace}; --workspace opens another.`),
      );
  return { title: "Runs", node, keys: () => ({ "/": () => filter.focus() }) };
}
