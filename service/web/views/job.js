// One job: its progress, and then what it made.

import { downloadResult, get } from "../lib/api.js";
import { h, pageHead, put } from "../lib/dom.js";
import { date } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { cancelJob, deleteJob, follow, isFinished, jobTitle } from "../lib/jobs.js";
import { errorSlot, notice, progressBar } from "../lib/notice.js";
import { resultPanel } from "../result/result.js";
import { trainingReport } from "../train/report.js";
import { modelAddress, useModelLink } from "./models.js";

const DOING = { localize: "Finding who speaks…", train: "Training…", render: "Rendering…", preview: "Converting…" };

export async function jobView({ name, signal }) {
  const path = `/jobs/${encodeURIComponent(name)}`;
  const job = await get(path, signal);
  const { element: errors, guard } = errorSlot();
  const body = h("div", { class: "stack" });

  async function outcome(job) {
    if (job.status === "cancelled") return notice("info", "This job was cancelled.", startAgain(job));
    if (job.status === "failed") return notice("error", job.error.detail, startAgain(job));
    if (job.kind === "localize") return resultPanel(job, signal);
    return job.kind === "train" ? trained(job) : madeVideo(job, guard, signal);
  }

  async function watch() {
    const bar = progressBar(guard(() => cancelJob(job)));
    const aside = h("small", "You can leave this page. The job goes on, and is listed under Jobs.");
    put(body, h("div", { class: "card stack waiting" }, bar.element, aside));
    await follow(job, signal, (now) => bar.setJob(now, DOING[job.kind]));
    put(body, await outcome(await get(path, signal)));
  }

  if (isFinished(job)) put(body, await outcome(job));
  else guard(watch)();

  const remove = guard(async () => (await deleteJob(job)) && (location.hash = "#/jobs"));
  const head = pageHead(jobTitle(job), date(job.created_at), h("button", { onclick: remove }, icon("trash"), "Delete"));
  return h("section", { class: "stack" }, head, errors, body);
}

function startAgain({ kind, source_job }) {
  const href = source_job ? `#/jobs/${source_job}` : kind === "train" ? "#/train" : "#/";
  return h("a", { class: "button", href }, "Start again");
}

function trained({ result }) {
  const plot = h("a", { class: "button", href: modelAddress(result.model) }, "See its samples and density");
  return [trainingReport(result), h("div", { class: "actions" }, useModelLink(result.model), plot)];
}

async function madeVideo(job, guard, signal) {
  const source = h("a", { class: "button", href: `#/jobs/${job.source_job}` }, "Open the result");
  if (job.video_expired) return notice("info", "This video has expired.", source);
  const links = await get(`/jobs/${job.id}/links`, signal);
  const save = (format) => guard(() => downloadResult(job.id, format));
  return [
    h("video", { class: "made", src: links.result, controls: true, playsinline: true }),
    h(
      "div",
      { class: "actions" },
      h("button", { class: "primary", onclick: save() }, icon("download"), "Download MP4"),
      job.result.crop_path && h("button", { onclick: save("json") }, icon("download"), "Crop path"),
      source,
    ),
  ];
}
