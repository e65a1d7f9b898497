// One model: its figures, its samples and its density.

import { get, request, saveFile } from "../lib/api.js";
import { confirmDelete } from "../lib/dialogs.js";
import { h, pageHead } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { errorSlot } from "../lib/notice.js";
import { densityPlots } from "../train/plot.js";
import { trainingReport } from "../train/report.js";
import { modelPath, modelSummary, useModelLink } from "./models.js";

export async function modelView({ name, signal }) {
  const path = modelPath(name);
  const [plot, { models }] = await Promise.all([get(`${path}/plot`, signal), get("/models", signal)]);
  const model = models.find((each) => each.name === name);
  // A model outlives its train job.
  const training = model.job && (await get(`/jobs/${model.job}`, signal).catch(() => null));
  const { element: errors, guard } = errorSlot();

  async function download() {
    saveFile(new File([JSON.stringify(await get(path))], `${name}.json`));
  }

  async function remove() {
    if (!(await confirmDelete(`the model “${name}”`, "It is removed for good. Jobs that used it keep their results.")))
      return;
    await request("DELETE", path);
    location.hash = "#/models";
  }

  return h(
    "section",
    { class: "stack" },
    pageHead(
      name,
      modelSummary(model),
      !model.shipped && h("button", { onclick: guard(remove) }, icon("trash"), "Delete"),
      h("button", { onclick: guard(download) }, icon("download"), "Download"),
      useModelLink(name),
    ),
    errors,
    training && trainingReport(training.result),
    densityPlots(plot),
  );
}
