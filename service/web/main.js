// Shows the view that the address names. A view is an async function that gives an element with an <h1>.

import { h } from "./lib/dom.js";
import { notice } from "./lib/notice.js";
import { homeView } from "./views/home.js";
import { jobView } from "./views/job.js";
import { jobsView } from "./views/jobs.js";
import { modelView } from "./views/model.js";
import { modelsView } from "./views/models.js";
import { trainView } from "./views/train.js";

const VIEWS = new Map([
  ["", { list: homeView }],
  ["jobs", { list: jobsView, item: jobView }],
  ["train", { list: trainView }],
  ["models", { list: modelsView, item: modelView }],
]);

const main = document.querySelector("main");
let visit;

async function show() {
  const first = !visit;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, name] = path.split("/");
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#/${section}` ? "page" : null;
  }

  main.replaceChildren(h("p", { class: "loading", role: "status" }, "Loading…"));
  let content;
  try {
    const view = VIEWS.get(section)?.[name ? "item" : "list"];
    if (!view) throw new Error("There is no page at this address.");
    content = await view({ name: name && decodeURIComponent(name), query: new URLSearchParams(query), signal });
  } catch (error) {
    const again = h("button", { onclick: show }, "Try again");
    content = h(
      "section",
      { class: "narrow" },
      h("h1", "This page can’t be shown"),
      notice("error", error.message, again),
    );
  }
  if (signal.aborted) return;
  main.replaceChildren(content);
  const heading = content.querySelector("h1");
  document.title = `${heading.textContent} · lipspot`;
  heading.tabIndex = -1;
  if (!first) heading.focus();
}

addEventListener("hashchange", show);
// A file that is dropped where nothing takes it would replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
show();
