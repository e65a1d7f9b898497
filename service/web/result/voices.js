// A result by voice, with look-ups by time that stay quick over hours.

// The colours and the rules for gaps are those of the rendered overlay, so that the two agree.
const COLORS = ["#ffc43d", "#56ccf2", "#ff8aad", "#80de84", "#bea0ff", "#ff965a"];
const OFFSCREEN_COLOR = "#9aa3b2";
const HOLD_SECONDS = 0.4;
const BRIDGE_SECONDS = 1.5;
const LEAP_IN_FACES = 1.5;
const ASSUMED_FACE_SHARE = 0.25;

/** How many of the sorted `items` come at or before `time`. */
export function countUpTo(items, time, timeOf) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Each speaker, and then the off-screen voice, whose `id` is null. `ids` are those that were merged into one. */
export function voicesOf({ result, names }) {
  const speakers = result.speakers.map(({ id, name }, place) => ({
    id,
    name,
    label: name ?? id,
    ids: [...new Set([id, ...Object.keys(names).filter((other) => names[other] === name)])],
    color: COLORS[place % COLORS.length],
  }));
  return [...speakers, { id: null, label: "Off screen", ids: [], color: OFFSCREEN_COLOR }].map((voice) => {
    const turns = result.segments.filter(({ speaker }) => speaker === voice.id);
    const points = result.tracks.find(({ speaker }) => speaker === voice.id)?.points ?? [];
    return {
      ...voice,
      turns,
      seconds: turns.reduce((sum, { start, end }) => sum + end - start, 0),
      speaksAt: (time) => time < turns[countUpTo(turns, time, ({ start }) => start) - 1]?.end,
      placeAt: (time) => placeAt(points, time, result),
    };
  });
}

/** The mouth's x and y and the face's height, or nothing if out of sight. A place never carries over a cut. */
function placeAt(points, time, { cuts, video }) {
  const shotAt = (moment) => countUpTo(cuts, moment, (cut) => cut);
  const after = countUpTo(points, time, (point) => point.time);
  const around = [points[after - 1], points[after]]
    .filter((point) => point && shotAt(point.time) === shotAt(time))
    .map((point) => ({ ...point, size: point.face?.[3] ?? ASSUMED_FACE_SHARE * Math.min(video.width, video.height) }));

  const [first, last] = around;
  if (last && last.time - first.time <= BRIDGE_SECONDS) {
    const isLeap = Math.hypot(last.x - first.x, last.y - first.y) > LEAP_IN_FACES * Math.max(first.size, last.size);
    const between = (key) => first[key] + ((last[key] - first[key]) * (time - first.time)) / (last.time - first.time);
    if (!isLeap) return { x: between("x"), y: between("y"), size: between("size") };
  }
  const away = (point) => Math.abs(point.time - time);
  return around.sort((a, b) => away(a) - away(b)).find((point) => away(point) <= HOLD_SECONDS);
}
