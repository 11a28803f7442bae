// Buttons that download what is shown as a sheet for review.

import { h } from "../dom.js";
import { request } from "../server.js";
import { capital } from "../words.js";
import { toast } from "./dialog.js";
import { icon } from "./icons.js";

export async function saveAs(answer, name) {
  const href = URL.createObjectURL(await answer.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** `wanted` gives the query and the body that say which rows. */
export const sheetButtons = (wanted, isEmpty) =>
  ["csv", "xlsx"].map((kind) => {
    async function onclick() {
      const { query, body } = wanted();
      try {
        await saveAs(await request("sheet", { ...query, kind }, { method: "POST", body }), `${query.run}.${kind}`);
      } catch (error) {
        toast(capital(error.message));
      }
    }
    const title = "Export what is shown, with a column for corrected labels";
    return h("button", { onclick, title, disabled: isEmpty, "data-key": kind }, icon("download"), kind.toUpperCase());
  });
