// Densities on a grid, which has a row for each visual value and a column for each audio value, both rising.

import { h } from "../lib/dom.js";

// Shares of the peak. They halve, so that the tails show beside a sharp peak.
const LEVELS = [1 / 64, 1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 0.8];
const IMAGE_SIZE = [790, 650];
const GRID_SIDE = 81;
const KERNEL_SHARE = 0.03;

/** A kernel estimate over two ranges. A model has no fit of its own to the samples that it left out. */
export function smoothed(samples, audio, visual) {
  const bell = (value, [low, high]) =>
    Array.from({ length: GRID_SIDE }, (_, k) => {
      const away = k / (GRID_SIDE - 1) - (value - low) / (high - low);
      return Math.exp(-0.5 * (away / KERNEL_SHARE) ** 2);
    });
  const density = Array.from({ length: GRID_SIDE }, () => new Float64Array(GRID_SIDE));
  for (const [a, v] of samples) {
    const [across, up] = [bell(a, audio), bell(v, visual)];
    for (let y = 0; y < GRID_SIDE; y++) for (let x = 0; x < GRID_SIDE; x++) density[y][x] += up[y] * across[x];
  }
  return density;
}

/** Filled contours, in one colour at several opacities so that they suit a light page and a dark one. */
export function contourImage(density) {
  const [width, height] = IMAGE_SIZE;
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
      image.data.set([236, 72, 112, isEdge ? 255 : 18 * band], 4 * (y * width + x));
    }
  }
  const canvas = h("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas.toDataURL();
}
