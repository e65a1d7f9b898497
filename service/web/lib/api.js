// Talks to the service. Every failure becomes an Error whose message can be shown as it is.

import { askForKey } from "./dialogs.js";
import { h } from "./dom.js";
import { bytes } from "./format.js";

const KEY = "lipspot.key";
let asking;

export class ApiError extends Error {
  /** `status` is 0 if there was no reply. */
  constructor(status, code, detail) {
    super(detail);
    Object.assign(this, { status, code });
  }
}

/**
 * Gives the reply's JSON. `onUpload` is told the share of `body` that is sent.
 * On a 401 the user is asked for the key, and the request is sent again.
 */
export async function request(method, path, options = {}) {
  for (;;) {
    const key = sessionStorage.getItem(KEY);
    const reply = await send(method, path, key, options);
    if (reply.status >= 400) {
      if (reply.status !== 401) throw problemIn(reply);
      if (key === sessionStorage.getItem(KEY)) await (asking ??= renewKey(key).finally(() => (asking = null)));
    } else {
      return reply.response;
    }
  }
}

export const get = (path, signal) => request("GET", path, { signal });

export function formOf(fields) {
  const form = new FormData();
  for (const [name, values] of Object.entries(fields)) for (const value of [values].flat()) form.append(name, value);
  return form;
}

/** Posts files. A browser shows the server's refusal only once all is sent, so their size is checked first. */
export async function upload(path, fields, { signal, onUpload }) {
  const body = formOf(fields);
  const size = [...body.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  const most = (await get("/limits", signal)).max_upload_bytes;
  if (size > most) {
    const detail = `That is ${bytes(size)}, and this server takes ${bytes(most)} in one upload.`;
    throw new ApiError(413, "too_large", `${detail} Compress it, or raise LIPSPOT_MAX_UPLOAD_BYTES.`);
  }
  const warn = (event) => event.preventDefault();
  addEventListener("beforeunload", warn);
  return request("POST", path, { body, signal, onUpload }).finally(() => removeEventListener("beforeunload", warn));
}

/** Saves a job's result. The browser streams it to disk from a signed link, since it can't send the key. */
export async function downloadResult(jobId, format) {
  const url = new URL((await get(`/jobs/${jobId}/links`)).result, location);
  if (format) url.searchParams.set("format", format);
  h("a", { href: url, download: "" }).click();
}

export function saveFile(file) {
  const href = URL.createObjectURL(file);
  h("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function renewKey(refused) {
  const key = await askForKey({ wasWrong: Boolean(refused) });
  if (!key) throw new ApiError(401, "unauthorized", "This server needs its API key.");
  sessionStorage.setItem(KEY, key);
}

// fetch() does not report an upload's progress.
function send(method, path, key, { body, signal, onUpload }) {
  signal?.throwIfAborted();
  const xhr = new XMLHttpRequest();
  const abort = () => xhr.abort();
  return new Promise((resolve, reject) => {
    xhr.open(method, path);
    xhr.responseType = "json";
    // A header holds bytes, and the server compares them with the key's UTF-8.
    if (key) xhr.setRequestHeader("Authorization", `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}`);
    if (onUpload) xhr.upload.onprogress = (event) => onUpload(event.loaded / event.total);
    xhr.onload = () => resolve(xhr);
    xhr.onabort = () => reject(new DOMException("Cancelled.", "AbortError"));
    xhr.onerror = () =>
      reject(new ApiError(0, "unreachable", "The server does not answer. Check that it runs, and try again."));
    signal?.addEventListener("abort", abort);
    const isJson = body?.constructor === Object;
    if (isJson) xhr.setRequestHeader("Content-Type", "application/json");
    xhr.send(isJson ? JSON.stringify(body) : body);
  }).finally(() => signal?.removeEventListener("abort", abort));
}

// The API's own words for these point to routes, which is no help on a page.
const ON_A_PAGE = new Map([
  ["job_not_found", "There is no such job. It may have been deleted."],
  ["model_not_found", "There is no such model. It may have been deleted."],
  ["job_finished", "The job has ended already."],
]);

function problemIn({ status, statusText, response }) {
  const fromProxy = `The server answered ${status} ${statusText}`.trim() + ".";
  return new ApiError(status, response?.code, ON_A_PAGE.get(response?.code) ?? response?.detail ?? fromProxy);
}
