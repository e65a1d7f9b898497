// Gives a <video> something that it plays as the result sees it: the upload if possible, or else a converted copy.

import { get, request } from "../lib/api.js";
import { succeed } from "../lib/jobs.js";

const SHAPE_TOLERANCE = 0.02;
const LENGTH_TOLERANCE_SECONDS = 0.3;
// The clocks of the browser and the server may differ.
const LINK_MARGIN_MS = 60_000;

/** Runs until `signal` ends it, or until nothing can be played, and throws then. */
export async function keepPlayable(video, job, signal, { onLoading, onConverting, onReady }) {
  /** Plays from a job's link, renewed whenever it expires. Returns if the browser can't decode the file. */
  async function playFrom(jobId, link, isFaithful) {
    for (;;) {
      const links = await get(`/jobs/${jobId}/links`, signal);
      const lifetime = links.expires_at ? Date.parse(links.expires_at) - LINK_MARGIN_MS : Infinity;
      onLoading();
      video.src = links[link];
      if ((await next(video, ["loadeddata", "error"], signal)) === "error" || !isFaithful()) return;
      onReady();
      await next(video, ["error"], signal);
      if (Date.now() > lifetime) continue;
      if (video.error.code === MediaError.MEDIA_ERR_NETWORK) throw new Error("The video stopped loading.");
      return;
    }
  }

  // A browser plays only the first sound track.
  if (String(job.result.audio_tracks) === "0") await playFrom(job.id, "video", () => matches(video, job.result.video));
  const preview = await succeed(await request("POST", `/jobs/${job.id}/preview`, { signal }), signal, onConverting);
  await playFrom(preview.id, "result", () => true);
  throw new Error("This browser can’t play the video, even as H.264. The timeline and the exports still work.");
}

/** Browsers play on in silence, or with no picture, when they lack one of the codecs; and some misplace time 0. */
function matches(video, { width, height, duration }) {
  const hasSound = video.mozHasAudio ?? (video.audioTracks?.length ?? video.webkitAudioDecodedByteCount) > 0;
  const sameShape = Math.abs(video.videoWidth / video.videoHeight / (width / height) - 1) < SHAPE_TOLERANCE;
  return hasSound && sameShape && Math.abs(video.duration - duration) < LENGTH_TOLERANCE_SECONDS;
}

function next(target, types, signal) {
  signal.throwIfAborted();
  const done = new AbortController();
  return new Promise((resolve, reject) => {
    for (const type of types) target.addEventListener(type, () => resolve(type), { signal: done.signal });
    signal.addEventListener("abort", () => reject(signal.reason), { signal: done.signal });
  }).finally(() => done.abort());
}
