// A model's samples and the density fitted to them, after the paper's Figures 3 and 4.

import { h, svg } from "../lib/dom.js";
import { multiples, roundStep } from "../lib/format.js";

const [WIDTH, HEIGHT] = [460, 380];
const AREA = { x: 58, y: 8, width: WIDTH - 66, height: HEIGHT - 56 };
const MOST_TICKS = 8;
// Shares of the peak. They halve, so that the tails show beside a sharp peak.
const LEVELS = [1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 0.8];
const OVERSAMPLING = 2;

export function densityPlots(plot) {
  const axes = axesOf(plot);
  const dots = (samples, kind) =>
    svg("path", {
      class: `dots ${kind}`,
      d: samples.map(([a, v]) => `M${axes.x(a).toFixed(1)} ${axes.y(v).toFixed(1)}h0`).join(""),
    });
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
      [dots(plot.dropped, "dropped"), dots(plot.kept, "kept")],
      [key("kept", "Kept"), key("dropped", "Left out")],
      "Each dot is one moment of one mouth. Those that are left out, such as silent ones, would swamp the fit.",
    ),
    figure(
      "Kept samples and their density",
      [
        svg("image", { ...AREA, href: contourImage(plot.density), preserveAspectRatio: "none" }),
        dots(plot.kept, "faint"),
      ],
      [key("faint", "Kept"), key("density", "Fitted density")],
      "The contours are at 80% and 50% of the peak, and then at each half of that.",
    ),
  );
}

function axesOf({ audio_axis, visual_axis, audio_label, visual_label }) {
  const share = (axis, value) => (value - axis[0]) / (axis.at(-1) - axis[0]);
  const x = (value) => AREA.x + AREA.width * share(audio_axis, value);
  const y = (value) => AREA.y + AREA.height * (1 - share(visual_axis, value));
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
      ticks(audio_axis).map((tick) => [
        svg("path", { class: "grid", d: `M${x(tick)} ${AREA.y}V${bottom}` }),
        svg("text", { x: x(tick), y: bottom + 17 }, number(tick)),
      ]),
      ticks(visual_axis).map((tick) => [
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

/** Filled contours, in one colour at several opacities so that they suit a light page and a dark one. */
function contourImage(density) {
  const [width, height] = [OVERSAMPLING * AREA.width, OVERSAMPLING * AREA.height];
  const peak = Math.max(...density.map((row) => Math.max(...row)));
  const between = (at, valueAt) => {
    const low = Math.floor(at);
    return valueAt(low) + (at - low) * (valueAt(low + 1) - valueAt(low));
  };
  const image = new ImageData(width, height);
  const above = new Uint8Array(width);
  for (let y = 0; y < height; y++) {
    const place = (1 - (y + 0.5) / height) * (density.length - 1);
    const row = density[0].map((_, column) => between(place, (k) => density[k][column]));
    for (let x = 0; x < width; x++) {
      const value = between(((x + 0.5) / width) * (row.length - 1), (k) => row[k]) / peak;
      const band = LEVELS.findLastIndex((level) => value >= level) + 1;
      const isEdge = x && y && (band !== above[x] || band !== above[x - 1]);
      above[x] = band;
      image.data.set([236, 72, 112, isEdge ? 255 : 24 * band], 4 * (y * width + x));
    }
  }
  const canvas = h("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas.toDataURL();
}
