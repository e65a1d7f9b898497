// Builds elements. Strings only ever become text or attribute values, never markup.

/** `h("a", { href, onclick, style: { "--x": 1 } }, "text", [more])`. The attributes are optional. */
export const h = (tag, ...parts) => fill(document.createElement(tag), parts);
export const svg = (tag, ...parts) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), parts);

/** Like `replaceChildren`, but it flattens lists and skips what `condition && child` leaves. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function setStyle(element, style) {
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const field = (label, control, hint) =>
  h("label", { class: "field" }, h("span", label), control, hint && h("small", hint));

/** `choices` are [value, text] pairs. */
export const options = (choices) => choices.map(([value, text]) => h("option", { value }, text));

export const facts = (pairs) =>
  h(
    "dl",
    { class: "facts" },
    pairs.map((pair) => pair && h("div", h("dt", pair[0]), h("dd", pair[1]))),
  );

export const pageHead = (title, subtitle, ...actions) =>
  h(
    "div",
    { class: "page-head" },
    h("div", h("h1", title), subtitle && h("p", { class: "muted" }, subtitle)),
    h("div", { class: "actions" }, actions),
  );

function fill(element, parts) {
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") setStyle(element, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, parts);
}
