// Past and running jobs.

import { get } from "../lib/api.js";
import { h, pageHead, put } from "../lib/dom.js";
import { clock, date, dotted } from "../lib/format.js";
import { icon, iconOnly } from "../lib/icons.js";
import { cancelJob, deleteJob, isFinished, jobTitle, pause } from "../lib/jobs.js";
import { errorSlot } from "../lib/notice.js";

const PAGE_JOBS = 50;
const REFRESH_SECONDS = 1.5;
const STATUSES = { queued: "Waiting", running: "Running", succeeded: "Done", failed: "Failed", cancelled: "Cancelled" };

export async function jobsView({ query, signal }) {
  const list = await jobList({ limit: PAGE_JOBS, cursor: query.get("before"), paged: true, signal });
  return h("section", { class: "narrow stack" }, pageHead("Jobs", "Results stay until you delete them."), list);
}

/** A list that keeps itself current until `signal` ends it. */
export async function jobList({ limit, cursor, paged, signal }) {
  const list = h("ul", { class: "card list" });
  const older = h("a", { class: "button", hidden: true }, "Older jobs");
  const { element: errors, guard } = errorSlot();
  let rows = new Map();

  async function refresh() {
    const page = await get(`/jobs?${new URLSearchParams({ limit, ...(cursor && { cursor }) })}`, signal);
    const jobs = page.jobs.filter((job) => job.kind !== "preview");
    rows = new Map(jobs.map((job) => [job.id, rows.get(job.id) ?? jobRow(job, act)]));
    for (const job of jobs) rows.get(job.id).update(job);

    // Rows that stay are left in place, so that they keep the focus.
    const wanted = [...rows.values()].map((row) => row.element);
    for (const child of [...list.children]) if (!wanted.includes(child)) child.remove();
    wanted.forEach((row, place) => list.children[place] !== row && list.insertBefore(row, list.children[place]));
    if (!wanted.length) put(list, h("li", { class: "muted" }, "No jobs yet."));
    older.hidden = !paged || page.next_cursor === null;
    older.href = `#/jobs?before=${page.next_cursor}`;
  }

  const act = (action) => guard(() => action().then(refresh));

  async function keepCurrent() {
    while (!signal.aborted) {
      await pause(REFRESH_SECONDS);
      if (document.hidden) continue;
      // The list may be stale for a moment, but a user who declined to give the key is not asked again.
      if (await refresh().catch((error) => error.status === 401)) return;
    }
  }

  await refresh();
  keepCurrent();
  return h("div", { class: "stack" }, errors, list, older);
}

function jobRow(job, act) {
  const title = jobTitle(job);
  const [details, status] = [h("small"), h("span")];
  const cancel = h("button", { ...iconOnly(`Cancel ${title}`), onclick: act(() => cancelJob(job)) }, icon("close"));
  const remove = h("button", { ...iconOnly(`Delete ${title}`), onclick: act(() => deleteJob(job)) }, icon("trash"));
  const link = h("a", { href: `#/jobs/${job.id}` }, h("strong", title), details);

  function update(now) {
    const length = now.video_seconds && clock(now.video_seconds);
    details.textContent = dotted(date(now.created_at), length, now.video_expired && "video expired");
    status.className = `badge ${now.status}`;
    status.textContent = now.status === "running" ? `${Math.floor(100 * now.progress)}%` : STATUSES[now.status];
    cancel.hidden = isFinished(now);
  }

  return { element: h("li", link, status, cancel, remove), update };
}
