// Records a clip with the camera and the microphone.

import { openDialog } from "./dialogs.js";
import { h, put } from "./dom.js";
import { clock } from "./format.js";
import { notice } from "./notice.js";

const DEVICES = { video: { width: { ideal: 1280 }, height: { ideal: 720 }, facingMode: "user" }, audio: true };
const TYPES = ["video/webm;codecs=vp8,opus", "video/webm", "video/mp4"];
const CAUSES = {
  NotAllowedError: "The browser may not use the camera and the microphone. Allow both for this site, and try again.",
  NotFoundError: "No camera or no microphone was found. A recording needs both.",
  NotReadableError: "The camera can’t be started. Close other programs that use it, and try again.",
};

/** Gives the recording as a File, or nothing if the user leaves. The camera is off afterwards. */
export async function record() {
  const body = h("div", { class: "stack" }, h("p", { class: "muted" }, "Waiting for the camera…"));
  const start = h("button", { class: "primary", disabled: true }, "Start recording");
  const cancel = h("button", { onclick: () => close() }, "Cancel");
  const { close, closed } = openDialog("Record a video", body, h("div", { class: "actions" }, cancel, start));
  let file;

  function offer(stream) {
    closed.then(() => stream.getTracks().forEach((track) => track.stop()));
    const mirror = h("video", { class: "mirror", autoplay: true, playsinline: true });
    Object.assign(mirror, { muted: true, srcObject: stream });
    const timer = h("p", { class: "muted", role: "timer" }, "Face the camera, and talk for ten seconds or more.");
    put(body, mirror, timer);

    const recorder = new MediaRecorder(stream, { mimeType: TYPES.find((type) => MediaRecorder.isTypeSupported(type)) });
    // With no time slice this comes once, when the user stops or the camera is unplugged.
    recorder.ondataavailable = ({ data }) => {
      const stamp = new Date().toLocaleString("sv").replaceAll(":", ".");
      file = new File([data], `Recording ${stamp}.${data.type.includes("mp4") ? "mp4" : "webm"}`);
      close("recorded");
    };
    start.onclick = () => {
      const began = performance.now();
      recorder.start();
      timer.className = "recording";
      mirror.ontimeupdate = () => put(timer, `Recording ${clock((performance.now() - began) / 1000)}`);
      put(start, "Stop and use");
      start.onclick = () => recorder.stop();
    };
    start.disabled = false;
    start.focus();
  }

  const fail = (text) => put(body, notice("error", text));
  if (navigator.mediaDevices) {
    const explain = (error) => fail(CAUSES[error.name] ?? `The camera can’t be used: ${error.message}`);
    navigator.mediaDevices.getUserMedia(DEVICES).then(offer).catch(explain);
  } else {
    fail("Browsers allow the camera only on https:// addresses and on localhost.");
  }
  return (await closed) === "recorded" ? file : undefined;
}
