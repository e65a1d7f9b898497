// What every view does with a job.

import { ApiError, get, request } from "./api.js";
import { confirmDelete } from "./dialogs.js";

const POLL_SECONDS = 0.4;

export const isFinished = (job) => job.status !== "queued" && job.status !== "running";

export function jobTitle({ kind, clip_name, options }) {
  if (kind === "train") return `Training ${options.name}`;
  if (kind === "localize") return clip_name;
  const made = { overlay: "Overlay", reframe: `Reframed ${options.aspect}` }[options.style] ?? "Preview";
  return `${made}: ${clip_name}`;
}

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** Gives the job, without its result, once it has ended. It outlasts a restart of the server, as the job does. */
export async function follow(job, signal, onChange) {
  while (!isFinished(job)) {
    onChange(job);
    try {
      const poll = get(`/jobs/${job.id}?wait=${POLL_SECONDS}&result=false`, signal);
      [job] = await Promise.all([poll, pause(POLL_SECONDS / 4)]);
    } catch (error) {
      if (!(error.status === 0 || error.status >= 500)) throw error;
      job = { ...job, unreachable: true };
      await pause(1);
    }
  }
  return job;
}

/** Like `follow`, but a job that does not succeed is an error. */
export async function succeed(job, signal, onChange) {
  job = await follow(job, signal, onChange);
  if (job.status === "succeeded") return job;
  throw new ApiError(200, job.error?.code ?? job.status, job.error?.detail ?? "The job was cancelled.");
}

export const cancelJob = (job) => request("POST", `/jobs/${job.id}/cancel`);

/** Asks first, and says whether the job is gone. */
export async function deleteJob(job) {
  const consequence = `Its video and its result are removed for good.${job.kind === "train" ? " Its model stays." : ""}`;
  if (!(await confirmDelete(`“${jobTitle(job)}”`, consequence))) return false;
  await request("DELETE", `/jobs/${job.id}`);
  return true;
}
