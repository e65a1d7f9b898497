// A localize job's result: the player, the timeline and the downloads.

import { get, request } from "../lib/api.js";
import { facts, h } from "../lib/dom.js";
import { clock } from "../lib/format.js";
import { errorSlot, notice } from "../lib/notice.js";
import { modelAddress } from "../views/models.js";
import { downloads } from "./downloads.js";
import { player } from "./player.js";
import { timeline } from "./timeline.js";
import { voicesOf } from "./voices.js";

export function resultPanel(job, signal) {
  const { result } = job;
  const { element: errors, guard } = errorSlot();
  const screen = player(job, signal, (time) => lanes.showTime(time));
  const lanes = timeline(result.video.duration, {
    seek: screen.seek,
    toggle: screen.toggle,
    rename: guard(rename),
    signal,
  });
  const files = downloads(job, () => Promise.allSettled([renaming]), signal);

  function show(now) {
    const voices = voicesOf(now);
    screen.showVoices(voices);
    lanes.showVoices(voices);
    files.useNames(now.names);
  }

  // One change at a time, so that the reply that is shown last is the latest.
  let renaming = Promise.resolve();
  function rename(names) {
    const change = () => request("PATCH", `/jobs/${job.id}/speakers`, { body: names }).then(show);
    return (renaming = renaming.then(change, change));
  }

  show(job);
  // Without faces, the lanes keep their initials.
  if (!job.video_expired) get(`/jobs/${job.id}/faces`, signal).then(lanes.showFaces, () => {});

  return [
    result.warnings.map((warning) => notice("warning", warning)),
    h(
      "div",
      { class: "result" },
      h("div", { class: "stack" }, screen.element, errors, lanes.element),
      h(
        "aside",
        { class: "stack" },
        files.element,
        h("div", { class: "card stack" }, h("h2", "Details"), details(result)),
      ),
    ),
  ];
}

function details({ video, model, search, av_offset }) {
  const lag = Math.round(1000 * av_offset);
  return facts([
    ["Length", clock(video.duration, 1)],
    ["Picture", `${video.width} × ${video.height}, ${Number(video.fps.toFixed(2))} fps`],
    ["Model", h("a", { href: modelAddress(model) }, model)],
    ["Looked at", search === "auto" ? "Faces" : "The whole picture"],
    av_offset !== null && ["Sound", lag ? `${Math.abs(lag)} ms ${lag > 0 ? "after" : "before"} the lips` : "In sync"],
  ]);
}
