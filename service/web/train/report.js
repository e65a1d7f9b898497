// The figures of a training.

import { h } from "../lib/dom.js";
import { counted, duration } from "../lib/format.js";
import { notice } from "../lib/notice.js";

const figure = (value, label, hint) =>
  h("div", { class: "card" }, h("dt", label), h("dd", value), h("dd", h("small", hint)));

export function trainingReport({ clips, speech_seconds, samples, samples_kept, held_out, warnings }) {
  const tested = held_out && `of ${counted(held_out.windows, "window")} in ${counted(held_out.clips, "held-out clip")}`;
  return [
    warnings.map((warning) => notice("warning", warning)),
    h(
      "dl",
      { class: "figures" },
      figure(duration(speech_seconds), "Speech", `in ${counted(clips, "clip")}`),
      figure(samples_kept.toLocaleString("en"), "Samples fitted", `of ${samples.toLocaleString("en")} taken`),
      held_out
        ? [
            figure(`${held_out.own_sound.toFixed(1)}%`, "Picks its own sound", tested),
            figure(`${held_out.speech_over_silence.toFixed(1)}%`, "Picks speech over silence", tested),
          ]
        : figure("None", "Held-out figures", "There were too few clips to hold any out."),
    ),
  ];
}
