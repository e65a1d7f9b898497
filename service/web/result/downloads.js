// Exports, and the videos that are rendered on request.

import { downloadResult, formOf, get, request } from "../lib/api.js";
import { h, options, put } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { cancelJob, succeed } from "../lib/jobs.js";
import { errorSlot, progressBar } from "../lib/notice.js";

const EXPORTS = [
  ["json", "JSON", "The whole result"],
  ["csv", "CSV", "Spreadsheets"],
  ["vtt", "WebVTT", "Subtitles"],
  ["rttm", "RTTM", "Diarization"],
  ["otio", "OTIO", "Video editors"],
  ["ava", "AVA CSV", "Face boxes"],
];
const ASPECTS = ["9:16", "4:5", "1:1", "16:9"];
const RENDERS_SEARCHED = 200;

export function downloads(job, signal) {
  const { element: errors, guard } = errorSlot();
  const aspect = h(
    "select",
    { "aria-label": "Shape of the reframed video" },
    options(ASPECTS.map((each) => [each, each])),
  );
  let [names, renders] = [job.names, []];

  /** A render is reused only while it shows what a new one would. */
  const earlier = (style) =>
    renders.find(
      ({ options, status, video_expired }) =>
        options.style === style &&
        (style === "overlay" || options.aspect === aspect.value) &&
        sameNames(options.names, names) &&
        !(video_expired || status === "failed" || status === "cancelled"),
    );

  function videoOffer(style, title, hint, choice) {
    const controls = h("div", { class: "actions" });
    const element = h(
      "div",
      { class: "offer", role: "group", "aria-label": title },
      h("p", h("strong", title), h("small", hint)),
      controls,
    );
    let busy = false;

    function show(...content) {
      const hadFocus = controls.contains(document.activeElement) && document.activeElement !== choice;
      if (choice && !busy && choice.parentNode !== controls) put(controls, choice);
      for (const child of [...controls.children]) if (busy || child !== choice) child.remove();
      controls.append(...content);
      if (hadFocus) controls.querySelector("button").focus();
    }

    async function watch(starting) {
      busy = true;
      let [render, cancelled] = [];
      const bar = progressBar(guard(async () => (cancelled = true) && cancelJob(await starting)));
      bar.set("Starting…");
      show(bar.element);
      try {
        render = await starting;
        renders = renders.filter(({ id }) => id !== render.id);
        renders.unshift(await succeed(render, signal, (now) => bar.setJob(now, "Rendering…")));
      } catch (error) {
        if (!cancelled) throw error;
      } finally {
        busy = false;
        refresh();
      }
    }

    function refresh() {
      if (busy) return;
      const render = earlier(style);
      if (!render) {
        const body = formOf({ style, aspect: aspect.value });
        const onclick = guard(() => watch(request("POST", `/jobs/${job.id}/render`, { body })));
        show(h("button", { onclick, disabled: job.video_expired }, "Render"));
      } else if (render.status === "succeeded") {
        const onclick = guard(() => downloadResult(render.id));
        show(
          h("button", { class: "primary", onclick }, icon("download"), "MP4"),
          h("a", { href: `#/jobs/${render.id}` }, "Watch"),
        );
      } else {
        guard(watch)(render);
      }
    }

    return { element, refresh };
  }

  const offers = [
    videoOffer("overlay", "Overlay", "Likelihood contours and names"),
    videoOffer("reframe", "Reframed", "Cuts to whoever speaks", aspect),
  ];
  const refresh = () => offers.forEach((offer) => offer.refresh());
  aspect.onchange = refresh;
  guard(async () => {
    const { jobs } = await get(`/jobs?kind=render&limit=${RENDERS_SEARCHED}`, signal);
    renders.push(...jobs.filter(({ source_job }) => source_job === job.id));
    refresh();
  })();

  const exportButton = ([format, title, hint]) =>
    h(
      "button",
      { onclick: guard(() => downloadResult(job.id, format)) },
      h("strong", title, icon("download")),
      h("small", hint),
    );
  const element = h(
    "div",
    { class: "card stack" },
    h("h2", "Exports"),
    h("div", { class: "exports" }, EXPORTS.map(exportButton)),
    h("h2", "Videos"),
    offers.map((offer) => offer.element),
    errors,
  );

  function useNames(now) {
    names = now;
    refresh();
  }

  return { element, useNames };
}

const sameNames = (a, b) => Object.keys({ ...a, ...b }).every((id) => a[id] === b[id]);
