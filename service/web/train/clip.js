// One training clip: a still with a mouth box, which becomes an annotation.

import { upload } from "../lib/api.js";
import { h, put } from "../lib/dom.js";
import { clock } from "../lib/format.js";
import { icon, iconOnly } from "../lib/icons.js";
import { errorSlot, progressBar } from "../lib/notice.js";
import { boxEditor } from "./box.js";

const LOST_AFTER_SECONDS = 0.1;

export function trainingClip(file, onRemove) {
  const { element: errors, guard } = errorSlot();
  const removal = new AbortController();
  const bar = progressBar();
  const body = h("div", { class: "stack" }, bar.element);
  const caption = h("small", { role: "status" });
  const talker = h("input", {
    placeholder: "Who talks? (optional)",
    "aria-label": `Who talks in ${file.name}`,
    maxlength: 100,
  });
  let [proposal, box] = [];

  function remove() {
    removal.abort();
    element.remove();
    onRemove();
  }

  function moved(now) {
    box = now;
    const face = faceUnder(box, proposal.faces);
    const { mouth, lost } = face ?? {};
    const text = face
      ? `The box follows this face ${lost ? `until ${clock(mouth.at(-1).time, 1)}; the rest is not used` : "through the clip"}.`
      : "No face was found here, so the box stays in this place.";
    const others = proposal.faces.length > 1 ? " There are several faces: put it on the one who talks." : "";
    if (caption.textContent !== text + others) caption.textContent = text + others;
  }

  async function load() {
    put(body, bar.element);
    try {
      const onUpload = (share) => (share < 1 ? bar.set("Uploading…", share) : bar.set("Looking for the mouth…"));
      proposal = await upload("/proposals", { clip: file }, { signal: removal.signal, onUpload });
    } finally {
      put(body);
    }
    const proposed = proposal.faces[0]?.mouth[0];
    if (proposed) moved(proposed);
    else caption.textContent = "No face was found. Drag a box over the mouth.";
    put(body, boxEditor(proposal, proposed, moved), caption, talker);
  }

  function annotation() {
    if (!proposal) throw new Error(`${file.name} could not be read. Remove it, or try it again.`);
    if (!box) throw new Error(`Drag a box over the mouth in ${file.name}.`);
    const face = faceUnder(box, proposal.faces);
    const { x, y, width, height } = box;
    const mouth = face ? carried(box, face, proposal) : { x, y, width, height };
    return { clip: proposal.clip, mouth, talker: talker.value.trim() || undefined };
  }

  bar.set("Waiting…");
  const attempt = guard(load, h("button", { onclick: () => attempt() }, "Try again"));
  const head = h(
    "div",
    { class: "row" },
    h("strong", file.name),
    h("button", { ...iconOnly(`Remove ${file.name}`), onclick: remove }, icon("close")),
  );
  const element = h("li", { class: "clip stack" }, head, body, errors);
  return { element, file, load: attempt, annotation };
}

function faceUnder(box, faces) {
  const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  return faces.find(
    ({ face: [left, top, width, height] }) => x >= left && x <= left + width && y >= top && y <= top + height,
  );
}

/** The user's box at each of the face's times, keeping its place and its size against the face. */
function carried(box, { mouth, lost }, picture) {
  const [first] = mouth;
  const boxes = mouth.map(({ time, ...proposed }) => {
    const scale = proposed.width / first.width;
    const [x, y] = [proposed.x + (box.x - first.x) * scale, proposed.y + (box.y - first.y) * scale];
    const [width, height] = [box.width * scale, box.height * scale];
    const inside = Math.min(x, y, picture.width - x - width, picture.height - y - height) > -1;
    return inside ? { time, x, y, width, height } : { time, outside: true };
  });
  return lost ? [...boxes, { time: mouth.at(-1).time + LOST_AFTER_SECONDS, outside: true }] : boxes;
}
