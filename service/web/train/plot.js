// A model's samples and the density fitted to them, after the paper's Figures 3 and 4.

import { h, svg } from "../lib/dom.js";
import { multiples, roundStep } from "../lib/format.js";
import { contourImage, smoothed } from "./density.js";

const [WIDTH, HEIGHT] = [460, 380];
const AREA = { x: 58, y: 8, width: WIDTH - 66, height: HEIGHT - 56 };
const MOST_TICKS = 8;
const OUTLIER_SHARE = 0.01;

export function densityPlots(plot) {
  const samples = [...plot.kept, ...plot.dropped];
  const [audio, visual] = [plot.audio_axis, plot.visual_axis].map((axis, k) =>
    rangeOf(
      axis,
      samples.map((sample) => sample[k]),
    ),
  );
  const axes = axesOf(audio, visual, plot);
  const dots = (points, kind) =>
    svg("path", {
      class: `dots ${kind}`,
      d: points.map(([a, v]) => `M${axes.x(a).toFixed(1)} ${axes.y(v).toFixed(1)}h0`).join(""),
    });

  function contours(density, across, up) {
    const [x, y] = [axes.x(across[0]), axes.y(up.at(-1))];
    const size = { width: axes.x(across.at(-1)) - x, height: axes.y(up[0]) - y };
    return svg("image", { x, y, ...size, href: contourImage(density), preserveAspectRatio: "none" });
  }

  const key = (kind, text) => h("span", { class: `key ${kind}` }, text);
  const figure = (title, layers, keys, caption) =>
    h(
      "figure",
      { class: "card stack" },
      h("h2", title),
      axes.around(title, layers),
      h("div", { class: "actions" }, keys),
      h("figcaption", h("small", caption)),
    );

  return h(
    "div",
    { class: "plots" },
    figure(
      "All samples",
      [
        contours(smoothed(samples, audio, visual), audio, visual),
        dots(plot.kept, "kept"),
        dots(plot.dropped, "dropped"),
      ],
      [key("kept", "Kept"), key("dropped", "Left out"), key("density", "Smoothed density")],
      "Each dot is one moment of one mouth. Those that are left out, such as silent ones, would swamp the fit.",
    ),
    figure(
      "Kept samples, and the model",
      [contours(plot.density, plot.audio_axis, plot.visual_axis), dots(plot.kept, "kept")],
      [key("kept", "Kept"), key("density", "Fitted density")],
      "Contours are at 80% and 50% of the peak, and then at each half of that.",
    ),
  );
}

/** The density's own range, widened to all but the outliers: silence lies far below any speech. */
function rangeOf(axis, values) {
  values.sort((a, b) => a - b);
  const outliers = Math.floor(OUTLIER_SHARE * values.length);
  const ends = [axis[0], axis.at(-1), values[outliers] ?? 0, values.at(-1 - outliers) ?? 0];
  return [Math.floor(Math.min(...ends)), Math.ceil(Math.max(...ends))];
}

function axesOf(audio, visual, { audio_label, visual_label }) {
  const share = (axis, value) => (value - axis[0]) / (axis.at(-1) - axis[0]);
  const x = (value) => AREA.x + AREA.width * share(audio, value);
  const y = (value) => AREA.y + AREA.height * (1 - share(visual, value));
  const ticks = (axis) => multiples(roundStep((axis.at(-1) - axis[0]) / MOST_TICKS), axis[0], axis.at(-1));
  const number = (value) => String(Number(value.toPrecision(6))).replace("-", "−");
  const bottom = AREA.y + AREA.height;

  const around = (title, layers) =>
    svg(
      "svg",
      {
        class: "plot",
        viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
        role: "img",
        "aria-label": `${title}: ${visual_label} against ${audio_label}`,
      },
      ticks(audio).map((tick) => [
        svg("path", { class: "grid", d: `M${x(tick)} ${AREA.y}V${bottom}` }),
        svg("text", { x: x(tick), y: bottom + 17 }, number(tick)),
      ]),
      ticks(visual).map((tick) => [
        svg("path", { class: "grid", d: `M${AREA.x} ${y(tick)}h${AREA.width}` }),
        svg("text", { x: AREA.x - 7, y: y(tick) + 4, class: "end" }, number(tick)),
      ]),
      // An inner <svg> clips the samples that lie past the axes.
      svg("svg", { ...AREA, viewBox: Object.values(AREA).join(" ") }, layers),
      svg("rect", { ...AREA, class: "grid" }),
      svg("text", { class: "title", x: AREA.x + AREA.width / 2, y: HEIGHT - 6 }, audio_label),
      svg("text", { class: "title", transform: `translate(13 ${AREA.y + AREA.height / 2}) rotate(-90)` }, visual_label),
    );
  return { x, y, around };
}
