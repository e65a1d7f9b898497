// A ruler over a lane for each voice. Lanes are drawn only when the view changes; playing moves just the playhead.

import { clamp, h, put, setStyle } from "../lib/dom.js";
import { clock, multiples } from "../lib/format.js";
import { icon, iconOnly } from "../lib/icons.js";
import { lane } from "./lane.js";

const SHORTEST_SPAN_SECONDS = 4;
const ZOOM_STEP = 3;
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];
const TICK_PIXELS = 72;
// Players round a time to a frame, so the turn that was just reached may still seem to lie ahead.
const REACHED_SECONDS = 0.05;
const REPLAY_SECONDS = 0.5;

export function timeline(duration, { seek, toggle, rename, signal }) {
  let [time, start, span] = [0, 0, duration];
  let [lanes, starts, faces] = [[], [], {}];

  const nextOf = (times) => times.find((each) => each > time + REACHED_SECONDS);
  const nextTurn = () => seek(nextOf(starts) ?? time);
  const previousTurn = () => seek(starts.findLast((each) => each < time - REPLAY_SECONDS) ?? 0);
  const KEYS = {
    ArrowLeft: () => seek(time - 1),
    ArrowRight: () => seek(time + 1),
    ArrowUp: previousTurn,
    ArrowDown: nextTurn,
    PageUp: () => seek(time - span / 10),
    PageDown: () => seek(time + span / 10),
    Home: () => seek(0),
    End: () => seek(duration),
    " ": toggle,
    "+": () => zoom(ZOOM_STEP),
    "-": () => zoom(1 / ZOOM_STEP),
  };

  const button = (name, label, onclick) => h("button", { ...iconOnly(label), onclick }, icon(name));
  const now = h("span", { class: "now" });
  const ruler = h("div", {
    class: "ruler track",
    role: "slider",
    tabindex: 0,
    "aria-label": "Time",
    "aria-valuemin": 0,
    "aria-valuemax": duration,
    onkeydown(event) {
      if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      KEYS[event.key]();
    },
  });
  const rows = h("ul", { class: "lanes" });
  const playhead = h("div", { class: "playhead" });
  const pan = h("input", { type: "range", class: "pan", step: "any", "aria-label": "Part of the video shown" });
  pan.oninput = () => view(pan.valueAsNumber, span);
  const element = h(
    "div",
    { class: "card timeline" },
    h(
      "div",
      { class: "row" },
      h(
        "div",
        { class: "actions" },
        button("previous", "Previous turn", previousTurn),
        button("next", "Next turn", nextTurn),
        now,
      ),
      h("div", { class: "actions" }, button("minus", "Zoom out", KEYS["-"]), button("plus", "Zoom in", KEYS["+"])),
    ),
    h(
      "div",
      { class: "scroller" },
      h("div", { class: "tracks", onpointerdown: scrub }, ruler, rows, h("div", { class: "over" }, playhead)),
    ),
    pan,
    h("small", "Click a name to change it. Speakers who get the same name are merged."),
  );

  function scrub(event) {
    const track = event.target.closest(".track");
    if (!track || event.button) return;
    const seekTo = ({ clientX }) => {
      const { left, width } = track.getBoundingClientRect();
      seek(start + span * clamp((clientX - left) / width, 0, 1));
    };
    track.setPointerCapture(event.pointerId);
    track.onpointermove = (move) => track.hasPointerCapture(move.pointerId) && seekTo(move);
    // A finger may be about to scroll the page.
    if (event.pointerType === "touch") track.onpointerup = seekTo;
    else seekTo(event);
  }

  function zoom(factor) {
    const wanted = Math.min(Math.max(span / factor, SHORTEST_SPAN_SECONDS), duration);
    view(time - wanted / 2, wanted > 0.99 * duration ? duration : wanted);
  }

  function view(first, seconds) {
    [start, span] = [clamp(first, 0, duration - seconds), seconds];
    Object.assign(pan, { max: duration - span, value: start, hidden: span === duration });
    const width = ruler.clientWidth;
    if (!width) return;
    const step = TICK_SECONDS.find((each) => (each / span) * width >= TICK_PIXELS) ?? TICK_SECONDS.at(-1);
    const ticks = multiples(step, start, start + span * (1 - TICK_PIXELS / 2 / width));
    put(
      ruler,
      ticks.map((tick) => h("span", { style: { left: `${(100 * (tick - start)) / span}%` } }, clock(tick))),
    );
    for (const each of lanes) each.draw(start, span, width);
    placePlayhead();
  }

  function placePlayhead() {
    setStyle(playhead, { translate: `${(100 * (time - start)) / span}%` });
  }

  function showTime(shown) {
    const moved = shown !== time;
    time = shown;
    if (moved && span < duration && (time < start || time > start + span)) view(time - span / 10, span);
    placePlayhead();
    for (const each of lanes) each.showTime(time);
    const text = `${clock(time, 1)} / ${clock(duration, 1)}`;
    if (now.textContent === text) return;
    now.textContent = ruler.ariaValueText = text;
    ruler.ariaValueNow = time.toFixed(1);
  }

  function showVoices(voices) {
    // Lanes are reused, so that a name that is being typed survives the reply about another.
    const hadFocus = rows.contains(document.activeElement);
    const before = new Map(lanes.map((each) => [each.id, each]));
    const seekNext = (turns) => turns.length && seek(nextOf(turns.map((turn) => turn.start)) ?? turns[0].start);
    lanes = voices.map((voice) => before.get(voice.id) ?? lane(voice.id, { rename, seekNext }));
    for (const each of before.values()) if (!lanes.includes(each)) each.element.remove();
    lanes.forEach((each, place) => {
      each.showVoice(voices[place]);
      if (rows.children[place] !== each.element) rows.insertBefore(each.element, rows.children[place]);
    });
    if (hadFocus && !rows.contains(document.activeElement)) ruler.focus();
    starts = voices.flatMap(({ turns }) => turns.map((turn) => turn.start)).sort((a, b) => a - b);
    showFaces(faces);
    view(start, span);
    showTime(time);
  }

  function showFaces(byId) {
    faces = byId;
    for (const each of lanes) each.showFace(faces[each.id]);
  }

  const resizing = new ResizeObserver(() => view(start, span));
  resizing.observe(ruler);
  signal.addEventListener("abort", () => resizing.disconnect());
  return { element, showTime, showVoices, showFaces };
}
