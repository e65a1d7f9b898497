// Modal questions.

import { field, h } from "./dom.js";
import { notice } from "./notice.js";

/** Shows a dialog until it is closed or the page changes. `closed` gives its return value. */
export function openDialog(title, ...content) {
  const dialog = h("dialog", { "aria-label": title }, h("h2", title), content);
  document.body.append(dialog);
  dialog.showModal();
  const close = (value = "") => dialog.close(value);
  const leave = () => close();
  addEventListener("hashchange", leave);
  const closed = new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      removeEventListener("hashchange", leave);
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
  return { close, closed };
}

export async function confirmDelete(name, consequence) {
  const { close, closed } = openDialog(
    `Delete ${name}?`,
    h("p", { class: "muted" }, consequence),
    h(
      "div",
      { class: "actions" },
      h("button", { onclick: () => close() }, "Keep"),
      h("button", { class: "primary", onclick: () => close("delete") }, "Delete"),
    ),
  );
  return (await closed) === "delete";
}

/** Gives the key that was typed, or "" if the user declines. */
export function askForKey({ wasWrong }) {
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const onsubmit = (event) => {
    event.preventDefault();
    close(input.value.trim());
  };
  const { close, closed } = openDialog(
    "This server needs its API key",
    h(
      "form",
      { class: "stack", onsubmit },
      wasWrong && notice("error", "That key is wrong."),
      field("API key", input, "The server’s LIPSPOT_API_KEY. It is kept until you close this tab."),
      h("div", { class: "actions" }, h("button", { class: "primary" }, "Continue")),
    ),
  );
  return closed;
}
