// Exports, and the videos that are rendered on request.

import { downloadResult, formOf, get, request } from "../lib/api.js";
import { h, options, put } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { cancelJob, isFinished, succeed } from "../lib/jobs.js";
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

/** `namesSaved()` waits for a name that was typed just before the click. */
export function downloads(job, namesSaved, signal) {
  const { element: errors, guard } = errorSlot();
  const aspect = h(
    "select",
    { "aria-label": "Shape of the reframed video" },
    options(ASPECTS.map((each) => [each, each])),
  );
  const renders = new Map();
  let names = job.names;

  /** A render is reused only while it shows what a new one would. */
  const earlier = (style) =>
    [...renders.values()].find(
      ({ options, status, video_expired }) =>
        options.style === style &&
        (style === "overlay" || options.aspect === aspect.value) &&
        sameNames(options.names, names) &&
        !(video_expired || status === "failed" || status === "cancelled"),
    );

  function videoOffer(style, title, hint, choice) {
    const start = h("button", { onclick: guard(() => watch(submit())), disabled: job.video_expired }, "Render");
    const save = h("button", { class: "primary", onclick: guard(download) }, icon("download"), "MP4");
    const link = h("a", "Watch");
    const controls = h("div", { class: "actions" }, choice, start, save, link);
    const attributes = { class: "offer", role: "group", "aria-label": title };
    const element = h("div", attributes, h("p", h("strong", title), h("small", hint)), controls);

    async function submit() {
      await namesSaved();
      return request("POST", `/jobs/${job.id}/render`, { body: formOf({ style, aspect: aspect.value }) });
    }

    async function download() {
      await namesSaved();
      await (earlier(style) ? downloadResult(earlier(style).id) : watch(submit()));
    }

    async function watch(starting) {
      let cancelled = false;
      const cancel = async () => {
        cancelled = true;
        await cancelJob(await starting);
      };
      const bar = progressBar(guard(cancel));
      const hadFocus = element.contains(document.activeElement);
      controls.hidden = true;
      element.append(bar.element);
      bar.set("Starting…");
      if (hadFocus) bar.focus();
      try {
        const render = await starting;
        renders.delete(render.id);
        renders.set(render.id, await succeed(render, signal, (now) => bar.setJob(now, "Rendering…")));
      } catch (error) {
        if (!cancelled) throw error;
      } finally {
        const hasFocus = element.contains(document.activeElement);
        bar.element.remove();
        controls.hidden = false;
        refresh();
        if (hasFocus) (save.hidden ? start : save).focus();
      }
    }

    function refresh() {
      if (controls.hidden) return;
      const render = earlier(style);
      start.hidden = Boolean(render);
      save.hidden = link.hidden = !render;
      link.href = `#/jobs/${render?.id}`;
      if (render && !isFinished(render)) guard(watch)(render);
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
    for (const render of jobs) if (render.source_job === job.id) renders.set(render.id, render);
    refresh();
  })();

  const exportButton = ([format, title, hint]) =>
    h(
      "button",
      { onclick: guard(() => namesSaved().then(() => downloadResult(job.id, format))) },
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
