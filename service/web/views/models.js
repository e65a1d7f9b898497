// The list of models.

import { get, request } from "../lib/api.js";
import { h, pageHead } from "../lib/dom.js";
import { fileButton } from "../lib/drop.js";
import { date, dotted } from "../lib/format.js";
import { errorSlot } from "../lib/notice.js";

export const modelAddress = (name) => `#/models/${encodeURIComponent(name)}`;
export const modelPath = (name) => `/models/${encodeURIComponent(name)}`;

export const useModelLink = (name) =>
  h("a", { class: "button primary", href: `#/?${new URLSearchParams({ model: name })}` }, "Use this model");

export const modelSummary = ({ recipe, shipped, job, created_at }) =>
  dotted(`Recipe: ${recipe}`, shipped ? "comes with lipspot" : `${job ? "trained" : "uploaded"} ${date(created_at)}`);

export async function modelsView({ signal }) {
  const { models } = await get("/models", signal);
  const { element: errors, guard } = errorSlot();

  async function add([file]) {
    const name = file.name.replace(/\.json$/i, "").replace(/[^\p{L}\p{N}_.-]+/gu, "-");
    await request("PUT", modelPath(name), { body: file });
    location.hash = modelAddress(name);
  }

  const row = (model) =>
    h("li", h("a", { href: modelAddress(model.name) }, h("strong", model.name), h("small", modelSummary(model))));
  return h(
    "section",
    { class: "narrow stack" },
    pageHead(
      "Models",
      "What lipspot knows of how lips and sound go together.",
      fileButton("Upload a model", guard(add)),
      h("a", { class: "button primary", href: "#/train" }, "Train a model"),
    ),
    errors,
    h("ul", { class: "card list" }, models.map(row)),
  );
}
