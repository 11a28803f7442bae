// An image with its boxes. It zooms by the wheel, the keys or a double click, and pans by dragging.

import { h } from "../dom.js";
import { icon } from "./icons.js";
import { picture } from "./picture.js";

const at = (share) => `${100 * share}%`;

/** The image at its own proportions, so that boxes in shares of it lie where they should. */
export function marked(image, marks = []) {
  const box = ({ box: [left, top, right, bottom], label, tone }) =>
    h(
      "span.mark",
      {
        class: [tone, left === right && top === bottom && "point"],
        style: { left: at(left), top: at(top), width: at(right - left), height: at(bottom - top) },
      },
      h("small", label),
    );
  const node = h(".marked", image, marks.map(box));
  const fit = () => node.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
  image.addEventListener("load", fit);
  return node;
}

export function viewer(address, alt, marks) {
  const image = picture(address, alt, "large");
  const layer = marked(image, marks);
  let [scale, x, y] = [1, 0, 0];
  const draw = () => {
    const [across, down] = [layer.offsetWidth, layer.offsetHeight].map((side) => (side * (scale - 1)) / 2);
    [x, y] = [Math.min(across, Math.max(-across, x)), Math.min(down, Math.max(-down, y))];
    layer.style.setProperty("transform", `translate(${x}px, ${y}px) scale(${scale})`);
    layer.style.setProperty("--scale", scale);
    node.classList.toggle("zoomed", scale > 1);
  };
  const zoom = (factor, { clientX, clientY } = {}) => {
    if (factor > 1 && image.src?.endsWith("size=large")) image.src = `${address}?size=full`;
    const frame = node.getBoundingClientRect();
    const [dx, dy] = [clientX - frame.x - frame.width / 2 || 0, clientY - frame.y - frame.height / 2 || 0];
    const next = Math.min(64, Math.max(1, scale * factor));
    [x, y, scale] = [dx - ((dx - x) * next) / scale, dy - ((dy - y) * next) / scale, next];
    draw();
  };
  const pan = (dx, dy) => {
    [x, y] = [x + dx, y + dy];
    draw();
  };
  const keys = { "+": () => zoom(1.5), "=": () => zoom(1.5), "-": () => zoom(1 / 1.5) };
  const arrows = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] };
  const tool = (label, onclick, sign) => h("button", { "aria-label": label, title: label, onclick }, sign);
  const node = h(
    ".viewer",
    {
      tabindex: 0,
      role: "group",
      "aria-label": "Image; plus and minus zoom, and the arrows then pan",
      onwheel: (event) => {
        if (scale === 1 && event.deltaY > 0) return; // the page scrolls on
        event.preventDefault();
        zoom(event.deltaY < 0 ? 1.25 : 0.8, event);
      },
      ondblclick: (event) => event.target.closest("button") || zoom(scale > 1 ? 0 : 3, event),
      onpointerdown: ({ target, pointerId }) => target.closest("button") || node.setPointerCapture(pointerId),
      onpointermove: (event) => node.hasPointerCapture(event.pointerId) && pan(event.movementX, event.movementY),
      onkeydown: (event) => {
        const action = keys[event.key] ?? (scale > 1 && arrows[event.key] && (() => pan(...arrows[event.key])));
        if (!action) return;
        event.preventDefault();
        action();
      },
    },
    layer,
    h(".tools", tool("Zoom in", keys["+"], "+"), tool("Zoom out", keys["-"], "−"), tool("Fit", () => zoom(0), icon("fit"))),
  );
  return node;
}
