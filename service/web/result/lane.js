// One voice on the timeline: its face, its name and its turns.

import { h, put, setStyle } from "../lib/dom.js";
import { duration } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { countUpTo } from "./voices.js";

const LONGEST_NAME = 100;
const HEIGHT = 26;

export function lane(id, { rename, seekNext }) {
  let [voice, face, speaking] = [];

  const avatar = h("button", { class: "avatar", onclick: () => seekNext(voice.turns) });
  const name = id
    ? h("input", {
        class: "name",
        dir: "auto",
        placeholder: id,
        maxlength: LONGEST_NAME,
        autocomplete: "off",
        enterkeyhint: "done",
        "aria-label": `Name of speaker ${id}`,
        onchange: () => rename(Object.fromEntries(voice.ids.map((each) => [each, name.value]))),
        onkeydown: ({ key }) => key === "Escape" && (name.value = name.defaultValue),
      })
    : h("span", { class: "name" }, "Off screen");
  const seconds = h("span");
  const split = h(
    "button",
    { class: "link", onclick: () => rename(Object.fromEntries(voice.ids.slice(1).map((each) => [each, null]))) },
    "Split",
  );
  const canvas = h("canvas", { class: "track", role: "img" });
  const element = h(
    "li",
    { class: "lane", "data-speaker": id },
    avatar,
    h("div", name, h("small", seconds, split)),
    canvas,
  );

  function showVoice(now) {
    voice = now;
    setStyle(element, { "--color": voice.color });
    if (id && name.defaultValue !== (voice.name ?? "")) name.value = name.defaultValue = voice.name ?? "";
    seconds.textContent = voice.turns.length ? duration(voice.seconds) : "none";
    split.hidden = voice.ids.length < 2;
    split.title = split.ariaLabel = `Split into ${voice.ids.join(", ")}`;
    avatar.title = avatar.ariaLabel = `Next turn: ${voice.label}`;
    avatar.disabled = !voice.turns.length;
    canvas.ariaLabel = `${voice.label}: turns ${voice.turns.length}`;
  }

  function showFace(url) {
    if (url && url === face) return;
    face = url;
    put(avatar, face ? h("img", { src: face, alt: "" }) : (id ?? icon("voice")));
  }

  function showTime(time) {
    if (speaking !== voice.speaksAt(time)) element.classList.toggle("speaks", (speaking = voice.speaksAt(time)));
  }

  function draw(start, span, width) {
    Object.assign(canvas, { width: width * devicePixelRatio, height: HEIGHT * devicePixelRatio });
    const pen = canvas.getContext("2d");
    const x = (time) => ((time - start) / span) * canvas.width;
    const { turns } = voice;
    pen.fillStyle = voice.color;
    for (let k = countUpTo(turns, start, (turn) => turn.end); turns[k]?.start < start + span; k++) {
      pen.beginPath();
      pen.roundRect(
        x(turns[k].start),
        0,
        Math.max(x(turns[k].end) - x(turns[k].start), 1),
        canvas.height,
        4 * devicePixelRatio,
      );
      pen.fill();
    }
  }

  return { id, element, showVoice, showFace, showTime, draw };
}
