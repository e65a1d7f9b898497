// Takes files: dropped, chosen or recorded.

import { record } from "./camera.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

/** A button that opens the file chooser. There is no `accept`: the server reads more formats than browsers know. */
export function fileButton(label, onFiles, { multiple = false, primary = false } = {}) {
  const onchange = () => {
    const files = [...input.files];
    input.value = ""; // Or choosing the same file again would do nothing.
    if (files.length) onFiles(files);
  };
  const input = h("input", { type: "file", hidden: true, multiple, onchange });
  return [h("button", { type: "button", class: primary && "primary", onclick: () => input.click() }, label), input];
}

/** `onFiles(files, { recorded })`. */
export function dropZone({ title, hint, choose, multiple, onFiles }) {
  async function useCamera() {
    const file = await record();
    if (file) onFiles([file], { recorded: true });
  }

  const zone = h(
    "div",
    {
      class: "drop",
      ondragover: () => zone.classList.add("over"),
      ondragleave: () => zone.classList.remove("over"),
      ondrop: ({ dataTransfer }) => {
        zone.classList.remove("over");
        if (dataTransfer.files.length) onFiles([...dataTransfer.files], {});
      },
    },
    h("span", { class: "emblem" }, icon("upload")),
    h("p", h("strong", title), h("small", hint)),
    h(
      "div",
      { class: "actions" },
      fileButton(choose, (files) => onFiles(files, {}), { multiple, primary: true }),
      h("button", { type: "button", onclick: useCamera }, icon("camera"), "Record"),
    ),
  );
  return zone;
}
