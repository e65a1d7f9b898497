// Marks over the picture: a ring on the mouth that speaks, and everyone's name.

import { h, put, setStyle } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

/** Places are shares of the picture, so they hold at any size and for a scaled copy of the video. */
export function markers({ width, height }) {
  const element = h("div", { class: "markers", "aria-hidden": "true" });
  let marks = [];

  function showVoices(voices) {
    marks = voices.map((voice) => {
      const attributes = { class: "marker", hidden: true, "data-speaker": voice.id, style: { "--color": voice.color } };
      const mark = voice.id
        ? h("div", attributes, h("span", { class: "ring" }), h("span", { class: "tag" }, voice.label))
        : h("div", { class: "offscreen", hidden: true }, icon("voice"), "Voice off screen");
      return { voice, mark };
    });
    put(
      element,
      marks.map(({ mark }) => mark),
    );
  }

  function showTime(time) {
    for (const { voice, mark } of marks) {
      const [place, speaks] = [voice.placeAt(time), voice.speaksAt(time)];
      mark.hidden = voice.id ? !place : !speaks;
      if (!place) continue;
      mark.classList.toggle("speaks", speaks);
      setStyle(mark, { "--x": place.x / width, "--y": place.y / height, "--face": place.size / height });
    }
  }

  return { element, showVoices, showTime };
}
