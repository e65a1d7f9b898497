// The first page: send a video.

import { get, saveFile, upload } from "../lib/api.js";
import { field, h, options, put } from "../lib/dom.js";
import { dropZone } from "../lib/drop.js";
import { errorSlot, progressBar } from "../lib/notice.js";
import { jobList } from "./jobs.js";

const RECENT_JOBS = 5;

// It outlives a visit, so that an upload and the chosen options do.
let form;

export async function homeView({ query, signal }) {
  const [{ models }, recent] = await Promise.all([get("/models", signal), jobList({ limit: RECENT_JOBS, signal })]);
  form ??= uploadForm();
  form.offerModels(models, query.get("model"));
  return h(
    "section",
    { class: "narrow stack" },
    h(
      "div",
      { class: "hero" },
      h("h1", "See who is speaking"),
      h(
        "p",
        { class: "muted" },
        "lipspot matches lips to sound, and tells you who talks, when, and where their mouth is.",
      ),
    ),
    form.element,
    h("div", { class: "row" }, h("h2", "Recent jobs"), h("a", { href: "#/jobs" }, "All jobs")),
    recent,
  );
}

function uploadForm() {
  const model = h("select");
  const search = h(
    "select",
    options([
      ["auto", "At faces"],
      ["frame", "Whole picture (masks, puppets, cartoons)"],
    ]),
  );
  const transfers = h("div", { class: "stack slot" });
  const zone = dropZone({
    title: "Drop a video here",
    hint: "Any common format, with sound",
    choose: "Choose a video",
    multiple: true,
    onFiles: (files, { recorded }) => {
      transfers.append(...files.map((file) => transfer(file, { recorded, alone: files.length === 1 })));
      transfers.scrollIntoView({ block: "nearest" });
    },
  });

  function transfer(file, { recorded, alone }) {
    const { element: errors, guard } = errorSlot();
    let sending;
    const bar = progressBar(() => {
      sending.abort();
      row.remove();
    });
    const row = h("div", { class: "card stack" }, h("strong", file.name), bar.element, errors);

    async function send() {
      sending = new AbortController();
      bar.element.hidden = false;
      bar.set("Uploading…");
      const onUpload = (share) => (share < 1 ? bar.set("Uploading…", share) : bar.set("Checking the video…"));
      const fields = { model: model.value, search: search.value, video: file };
      try {
        const job = await upload("/localize", fields, { signal: sending.signal, onUpload });
        if (alone && element.isConnected) location.hash = `#/jobs/${job.id}`;
        row.remove();
      } finally {
        bar.element.hidden = true;
      }
    }

    const attempt = guard(
      send,
      h("button", { onclick: () => attempt() }, "Try again"),
      recorded && h("button", { onclick: () => saveFile(file) }, "Save the recording"),
      h("button", { onclick: () => row.remove() }, "Dismiss"),
    );
    attempt();
    return row;
  }

  function offerModels(models, wanted) {
    const names = models.map(({ name }) => name);
    const chosen = [wanted, model.value, "default"].find((name) => names.includes(name));
    put(model, options(names.map((name) => [name, name]))).value = chosen;
  }

  const choices = h("div", { class: "fields" }, field("Model", model), field("Where to look", search));
  const element = h("div", { class: "stack" }, h("div", { class: "card stack" }, zone, choices), transfers);
  return { element, offerModels };
}
