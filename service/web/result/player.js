// The video with its marks. Without a video, the marks still follow the timeline.

import { clamp, h, put } from "../lib/dom.js";
import { icon, iconOnly } from "../lib/icons.js";
import { notice, progressBar } from "../lib/notice.js";
import { markers } from "./markers.js";
import { keepPlayable } from "./source.js";

/** `onTime` is told each time that is shown. */
export function player(job, signal, onTime) {
  const { width, height, duration } = job.result.video;
  const marks = markers(job.result.video);
  // The browser's own full screen and picture-in-picture would leave the marks behind.
  const video = h("video", {
    playsinline: true,
    preload: "auto",
    controlslist: "nofullscreen",
    disablepictureinpicture: true,
  });
  const cover = h("div", { class: "cover slot" });
  const toggleFullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : element.requestFullscreen());
  const element = h(
    "div",
    { class: "stage", style: { "--aspect": width / height } },
    video,
    marks.element,
    cover,
    document.fullscreenEnabled &&
      h("button", { ...iconOnly("Full screen"), onclick: toggleFullScreen }, icon("expand")),
  );
  let time = 0;
  let ready = false;
  let nextFrame;

  function show(now) {
    time = now;
    marks.showTime(time);
    onTime(time);
  }

  function followVideo() {
    cancelAnimationFrame(nextFrame);
    if (!ready) return;
    show(video.currentTime);
    if (!video.paused) nextFrame = requestAnimationFrame(followVideo);
  }

  function seek(wanted) {
    show(clamp(wanted, 0, duration));
    if (ready) video.currentTime = time;
  }

  function setReady(now, ...message) {
    ready = video.controls = now;
    element.classList.toggle("ready", ready);
    put(cover, message);
    if (ready) seek(time);
  }

  function load() {
    const bar = progressBar();
    setReady(false);
    keepPlayable(video, job, signal, {
      onLoading: () => setReady(false),
      onReady: () => setReady(true),
      onConverting: (preview) => {
        if (!bar.element.isConnected) setReady(false, bar.element);
        bar.setJob(preview, "Making a copy that this browser plays…");
      },
    }).catch((error) => {
      if (signal.aborted) return;
      const expired = error.code === "video_expired";
      const again = h("button", { onclick: load }, "Try again");
      setReady(false, expired ? expiredNotice() : notice("error", error.message, again));
    });
  }

  for (const type of ["play", "seeking", "timeupdate"]) video.addEventListener(type, followVideo);
  signal.addEventListener("abort", () => {
    ready = false;
    video.removeAttribute("src");
    video.load(); // Ends the download.
  });
  if (job.video_expired) setReady(false, expiredNotice());
  else load();

  return {
    element,
    seek,
    toggle: () => ready && (video.paused ? video.play().catch(() => {}) : video.pause()),
    showVoices(voices) {
      marks.showVoices(voices);
      marks.showTime(time);
    },
  };
}

const expiredNotice = () => notice("info", "The video has expired. The timeline, the names and the exports stay.");
