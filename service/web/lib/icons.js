// Line icons on a 24 by 24 grid.

import { svg } from "./dom.js";

const PATHS = {
  camera: "M3 7h12v10H3zM15 11l6-3.5v9L15 13",
  close: "M6 6l12 12M18 6L6 18",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  expand: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
  minus: "M6 12h12",
  next: "M7 6l8 6-8 6zM18 6v12",
  plus: "M6 12h12M12 6v12",
  previous: "M17 6l-8 6 8 6zM6 6v12",
  trash: "M5 7h14M10 4h4M7 7l1 13h8l1-13",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  voice: "M4 10v4h3l5 4V6l-5 4zM16 9q2 3 0 6M19 7q3.5 5 0 10",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));

/** Attributes for a button that shows only an icon. */
export const iconOnly = (label) => ({ type: "button", class: "icon-only", title: label, "aria-label": label });
