// Messages and progress bars.

import { h, put } from "./dom.js";

/** `kind` is "error", "warning" or "info". */
export const notice = (kind, text, ...actions) =>
  h("div", { class: `notice ${kind}`, role: kind === "error" ? "alert" : "status" }, h("p", text), actions);

/** A place for the errors of some actions. `guard(action)` makes a handler that clears it, and fills it on failure. */
export function errorSlot() {
  const element = h("div", { class: "slot" });
  const guard =
    (action, ...remedies) =>
    async (...args) => {
      put(element);
      try {
        await action(...args);
      } catch (error) {
        if (error.name === "AbortError") return;
        put(element, notice("error", error.message, remedies));
        element.scrollIntoView({ block: "nearest" });
      }
    };
  return { element, guard };
}

export function progressBar(onCancel) {
  const [label, figure] = [h("span", { role: "status" }), h("span", { class: "muted" })];
  const bar = h("progress");
  const cancel = onCancel && h("button", { type: "button", onclick: onCancel }, "Cancel");
  const element = h("div", { class: "progress" }, h("div", h("p", label, figure), bar), cancel);

  /** Without a `share`, the bar only shows that something goes on. */
  function set(text, share) {
    if (label.textContent !== text) label.textContent = bar.ariaLabel = text;
    figure.textContent = share ? `${Math.floor(100 * share)}%` : "";
    if (share) bar.value = share;
    else bar.removeAttribute("value");
  }

  function setJob(job, doing) {
    if (job.unreachable) set("The server does not answer. Trying again…");
    else set(job.status === "queued" ? "Waiting for a worker…" : doing, job.progress);
  }

  return { element, set, setJob, focus: () => cancel?.focus() };
}
