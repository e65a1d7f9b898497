// A box over a still, set with a pointer or with the keys. It is kept in the clip's own pixels.

import { clamp, h, setStyle } from "../lib/dom.js";

const LEAST_SIDE = 6;
const KEY_STEPS_ACROSS = 200;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HELP = "Drag to draw or move the box. Or use the arrow keys, with Shift to resize.";

export function boxEditor({ clip, still, width, height }, box, onChange) {
  const corner = h("span", { class: "corner" });
  const frame = h("div", { class: "box", hidden: true }, corner);
  const spoken = h("span", { class: "unseen", role: "status" });
  const area = h(
    "div",
    {
      class: "still",
      tabindex: 0,
      role: "application",
      "aria-label": `Mouth box in ${clip}. ${HELP}`,
      style: { "--aspect": width / height },
      onpointerdown: drag,
      onkeydown: nudge,
    },
    h("img", { src: still, alt: "", draggable: "false" }),
    frame,
    spoken,
  );

  function draw() {
    const percent = (part, whole) => `${(100 * part) / whole}%`;
    frame.hidden = false;
    setStyle(frame, {
      left: percent(box.x, width),
      top: percent(box.y, height),
      width: percent(box.width, width),
      height: percent(box.height, height),
    });
  }

  function set(wanted) {
    const size = { width: clamp(wanted.width, LEAST_SIDE, width), height: clamp(wanted.height, LEAST_SIDE, height) };
    box = { x: clamp(wanted.x, 0, width - size.width), y: clamp(wanted.y, 0, height - size.height), ...size };
    draw();
    onChange(box);
  }

  function pointAt({ clientX, clientY }) {
    const shown = area.getBoundingClientRect();
    return {
      x: width * clamp((clientX - shown.left) / shown.width, 0, 1),
      y: height * clamp((clientY - shown.top) / shown.height, 0, 1),
    };
  }

  function drag(event) {
    if (event.button) return;
    const [from, before, grabbed] = [pointAt(event), box, event.target];
    area.setPointerCapture(event.pointerId);
    area.onpointermove = (move) => {
      if (!area.hasPointerCapture(move.pointerId)) return;
      const to = pointAt(move);
      const [dx, dy] = [to.x - from.x, to.y - from.y];
      if (grabbed === frame) set({ ...before, x: before.x + dx, y: before.y + dy });
      else if (grabbed === corner) set({ ...before, width: before.width + dx, height: before.height + dy });
      // A click that slips a little does not replace the box.
      else if (Math.min(Math.abs(dx), Math.abs(dy)) >= LEAST_SIDE) {
        set({ x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), width: Math.abs(dx), height: Math.abs(dy) });
      }
    };
  }

  function nudge(event) {
    if (!DIRECTIONS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    const step = Math.ceil(Math.max(width, height) / KEY_STEPS_ACROSS);
    const [dx, dy] = DIRECTIONS[event.key].map((sign) => sign * step);
    if (!box) set({ x: 0.42 * width, y: 0.55 * height, width: 0.16 * width, height: 0.1 * width });
    else if (event.shiftKey) set({ ...box, width: box.width + dx, height: box.height + dy });
    else set({ ...box, x: box.x + dx, y: box.y + dy });
    spoken.textContent = ["x", "y", "width", "height"].map((key) => `${key} ${Math.round(box[key])}`).join(", ");
  }

  if (box) draw();
  return [area, h("small", HELP)];
}
