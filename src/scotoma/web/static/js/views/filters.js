// Ask for a filter on any field of the items.

import { changed, go } from "../address.js";
import { h, put } from "../dom.js";
import { dialog } from "../parts/dialog.js";

export const TESTS = { is: "is", has: "contains", min: "is at least", max: "is at most" };

export function askForFilter({ columns, fields }) {
  const [test, known] = [h("select", { "aria-label": "Test" }), h("datalist", { id: "known-values" })];
  const value = h("input", { "aria-label": "Value", required: true, autocomplete: "off", list: known.id });
  const onchange = () => {
    const kinds = columns[field.value] === "number" ? ["min", "max", "is"] : ["has", "is"];
    put(test, kinds.map((kind) => h("option", { value: kind }, TESTS[kind])));
    put(known, (fields[field.value]?.values ?? []).map((each) => h("option", { value: each })));
  };
  const field = h(
    "select",
    { "aria-label": "Field", autofocus: true, onchange },
    Object.keys(columns).map((name) => h("option", { value: name }, name)),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    sheet.close();
    go(changed({ [`${test.value}.${field.value}`]: value.value.trim() }));
  };
  onchange();
  const sheet = dialog(
    "Filter by a field",
    h("form.stack", { onsubmit }, h(".row.tight", field, test), value, known, h("button.primary", "Filter")),
  );
}
