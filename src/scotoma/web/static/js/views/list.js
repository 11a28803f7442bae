// Explore's items as the rows of a table, which sorts by any column.

import { changed } from "../address.js";
import { h } from "../dom.js";
import { said } from "../parts/card.js";
import { picture } from "../parts/picture.js";

const MOST_FIELDS = 4;

/** The fields that get a column: those that are sorted or filtered by, and then the first others. */
export function listedFields(columns, query) {
  const used = [query.sort?.replace(/^-/, ""), ...Object.keys(query).map((key) => /^(?:is|has|min|max)\.(.*)/.exec(key)?.[1])];
  const own = (name) => name in columns && !["id", "question", "box"].includes(name);
  const wanted = [...new Set(used.filter(own))];
  return [...new Set([...wanted, ...Object.keys(columns).filter(own)])].slice(0, Math.max(MOST_FIELDS, wanted.length));
}

export function listHead(fields, sort) {
  const heading = ([key, label]) =>
    h(
      "th",
      { scope: "col", "aria-sort": sort === key ? "ascending" : sort === `-${key}` ? "descending" : null },
      key ? h("a", { href: changed({ sort: sort === key ? `-${key}` : key }), "data-key": `sort ${key}` }, label) : label,
    );
  const usual = [["id", "Item"], ["question", "Question"], ["answer", "Ground truth"], ["choice", "Answer"], [null, "Reply"]];
  return h("thead", h("tr", [...usual, ...fields.map((name) => [name, name])].map(heading)));
}

export const listRow = (trial, href, properties) =>
  h(
    "tr",
    { onclick: (event) => event.target.closest("a") || getSelection().toString() || event.currentTarget.querySelector("a").click() },
    h("th", { scope: "row" }, h("a", { href, ...properties }, picture(trial.picture, "", "tiny"), h("span.clip", { title: trial.item }, trial.item))),
    h("td", trial.question, trial.condition && h("small.quiet", trial.condition)),
    h("td", trial.key),
    h("td", said(trial.now)),
    h("td.reply", trial.reply),
    Object.values(trial.values).map((value) => h("td.quiet", h("span.clip", { title: value }, value))),
  );
