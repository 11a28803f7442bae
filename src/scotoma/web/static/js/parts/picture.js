// A picture of the workspace. One that cannot be read leaves a note in its place.
import { h } from "../dom.js";

export function picture(address, alt = "", size = "small") {
  if (!address) return h("span.no-picture", "no picture");
  const onerror = async ({ target }) => {
    const note = h("span.no-picture", "cannot be read");
    target.replaceWith(note);
    const said =
      size === "large" &&
      (await fetch(target.src)
        .then((answer) => answer.json())
        .catch(() => null));
    if (said?.error) note.textContent = `This image cannot be shown: ${said.error}`;
  };
  return h("img", {
    src: `${address}?size=${size}`,
    alt,
    loading: size === "large" ? null : "lazy",
    draggable: "false",
    onerror,
  });
}
