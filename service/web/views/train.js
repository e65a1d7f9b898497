// Training: add clips, mark the mouths, name the model.

import { get, upload } from "../lib/api.js";
import { field, h, options, pageHead, put } from "../lib/dom.js";
import { dropZone } from "../lib/drop.js";
import { errorSlot, progressBar } from "../lib/notice.js";
import { trainingClip } from "../train/clip.js";

// It outlives a visit, so that the boxes are still there after a look at another page or a failed training.
let draft;

export async function trainView({ signal }) {
  await get("/limits", signal); // Asks for the key now, and not in the middle of the work.
  return (draft ??= trainingForm());
}

function trainingForm() {
  const { element: errors, guard } = errorSlot();
  const clips = new Set();
  const cards = h("ul", { class: "clips slot" });
  const name = h("input", {
    required: true,
    maxlength: 64,
    autocomplete: "off",
    autocapitalize: "off",
    placeholder: "studio",
  });
  const recipe = h(
    "select",
    options([
      ["default", "default: the most accurate"],
      ["paper", "paper: as published"],
    ]),
  );
  const submit = h("button", { class: "primary" }, "Train");
  const status = h("div", { class: "slot" });
  let queue = Promise.resolve();

  function add(files) {
    for (const file of files) {
      const clip = trainingClip(withFreeName(file, clips), () => clips.delete(clip));
      clips.add(clip);
      cards.append(clip.element);
      queue = queue.then(clip.load); // One at a time: the first is then ready soonest.
    }
  }

  async function train() {
    if (!clips.size) throw new Error("Add a clip first.");
    const sending = new AbortController();
    const { signal } = sending;
    const bar = progressBar(() => sending.abort());
    put(status, bar.element);
    submit.hidden = true;
    bar.focus();
    try {
      bar.set("Looking for the mouths…");
      await Promise.race([queue, new Promise((resolve) => signal.addEventListener("abort", resolve))]);
      const { models } = await get("/models", signal);
      const wanted = name.value.trim();
      if (models.some((model) => model.name === wanted)) throw new Error(`There is a model named ${wanted} already.`);
      const annotations = new File([JSON.stringify([...clips].map((clip) => clip.annotation()))], "mouths.json");
      const fields = { name: wanted, recipe: recipe.value, annotations, clips: [...clips].map((clip) => clip.file) };
      const onUpload = (share) => (share < 1 ? bar.set("Uploading…", share) : bar.set("Checking the clips…"));
      const job = await upload("/train", fields, { signal, onUpload });
      if (element.isConnected) location.hash = `#/jobs/${job.id}`;
    } finally {
      put(status);
      submit.hidden = false;
    }
  }

  const onsubmit = (event) => {
    event.preventDefault();
    if (!submit.hidden) guard(train)();
  };
  const element = h(
    "section",
    { class: "stack" },
    pageHead("Train a model", "Fit lipspot to your own cameras, rooms and voices."),
    h(
      "div",
      { class: "card stack" },
      h("h2", "1. Add clips, and check the box on each mouth"),
      dropZone({
        title: "Drop clips here",
        hint: "One person does the talking in each. With several clips, some are held out to test the model.",
        choose: "Choose clips",
        multiple: true,
        onFiles: add,
      }),
      cards,
    ),
    h(
      "form",
      { class: "card stack", onsubmit },
      h("h2", "2. Name the model"),
      h(
        "div",
        { class: "fields" },
        field("Model name", name, "Letters, digits, “_”, “-” and “.”"),
        field("Recipe", recipe),
      ),
      errors,
      status,
      h("div", { class: "actions" }, submit),
    ),
  );
  return element;
}

/** Annotations name their clips, and phones call many files the same. */
function withFreeName(file, clips) {
  const taken = new Set([...clips].map((clip) => clip.file.name));
  let name = file.name;
  for (let copy = 2; taken.has(name); copy++) name = `${copy} ${file.name}`;
  return name === file.name ? file : new File([file], name);
}
