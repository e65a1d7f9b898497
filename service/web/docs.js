// The API reference, drawn from /openapi.json.

import { get } from "./lib/api.js";
import { h, pageHead, put } from "./lib/dom.js";
import { notice } from "./lib/notice.js";

/** Descriptions are paragraphs with `code` in them. */
const inline = (text = "") => text.split("`").map((part, k) => (k % 2 ? h("code", part) : part));
const prose = (text) => text?.split("\n\n").map((paragraph) => h("p", inline(paragraph)));
const listed = (parts) => parts.flatMap((part, k) => (k ? [" | ", part] : [part]));

function typeOf(schema = {}) {
  const name = schema.$ref?.split("/").at(-1);
  if (name) return h("a", { href: `#${name}` }, name);
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return listed(choices.map(typeOf));
  if (schema.enum || "const" in schema)
    return listed((schema.enum ?? [schema.const]).map((each) => JSON.stringify(each)));
  if (schema.prefixItems) return `${schema.prefixItems.length} numbers`;
  if (schema.type === "array") return ["list of ", typeOf(schema.items)];
  if (schema.additionalProperties?.constructor === Object) return ["map to ", typeOf(schema.additionalProperties)];
  return schema.format === "binary" ? "file" : schema.title === "Problem" ? typeOf({ $ref: "Problem" }) : schema.type;
}

const fieldsOf = ({ properties = {}, required = [] }) =>
  Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));

function fieldTable(title, fields) {
  const row = ({ name, schema, required, description = schema.description, in: place }) =>
    h(
      "tr",
      h(
        "th",
        { scope: "row" },
        h("code", name),
        h("small", [place, required && "required"].filter(Boolean).join(", ")),
      ),
      h("td", { class: "type" }, typeOf(schema)),
      h("td", inline(description), schema.default != null && [" Default: ", h("code", JSON.stringify(schema.default))]),
    );
  return fields.length > 0 && h("table", title && h("caption", title), h("tbody", fields.map(row)));
}

function curl(method, path, mediaType, schema = {}) {
  const example = (field) => field.schema.examples?.[0] ?? field.schema.default ?? field.name.toUpperCase();
  const isFile = ({ schema }) => (schema.items ?? schema).format === "binary";
  const fields = fieldsOf(schema).filter((field) => field.required || !schema.required);
  const json = schema.examples ? `-d '${JSON.stringify(schema.examples[0])}'` : "-d @FILE";
  const body =
    mediaType === "application/json"
      ? [`-H 'Content-Type: ${mediaType}'`, json]
      : fields.map((field) => `-F ${field.name}=${isFile(field) ? "@FILE" : example(field)}`);
  const url = location.origin + path.replace(/{(\w+)}/g, (_, name) => name.toUpperCase());
  return ["curl", ...(method === "GET" ? [] : ["-X", method]), ...body, url].join(" ");
}

function route({ method, path, operationId, description, parameters = [], requestBody, responses }, schemas) {
  const [mediaType, { schema: given } = {}] = Object.entries(requestBody?.content ?? {})[0] ?? [];
  const body = schemas[given?.$ref?.split("/").at(-1)] ?? given;
  const reply = ([status, { description, content = {} }]) =>
    h(
      "tr",
      h("th", { scope: "row" }, h("code", status)),
      h("td", { class: "type" }, listed(Object.entries(content).map(([type, { schema }]) => typeOf(schema) ?? type))),
      h("td", inline(description)),
    );
  const example = Object.values(responses)[0].content?.["application/json"]?.example;
  return h(
    "details",
    { id: operationId },
    h(
      "summary",
      h("span", { class: `method ${method}` }, method),
      h("code", path),
      h("small", inline(description?.split(/(?<=\.)\s/)[0])),
    ),
    h(
      "div",
      { class: "stack" },
      prose(description),
      h("pre", curl(method, path, mediaType, body)),
      fieldTable("Parameters", parameters),
      body && fieldTable(`Body: ${mediaType}`, fieldsOf(body)),
      h("table", h("caption", "Replies"), h("tbody", Object.entries(responses).map(reply))),
      example && h("pre", { tabindex: 0 }, JSON.stringify(example, null, 2)),
    ),
  );
}

function reference({ info, paths, components }) {
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
  const problem = routes[0].responses["4XX"].content["application/problem+json"].schema;
  const schemas = { ...components.schemas, Problem: problem };
  const group = (title, items) => [h("h2", title), h("div", { class: "card group" }, items)];
  const type = ([name, schema]) =>
    h(
      "details",
      { id: name },
      h("summary", h("code", name)),
      h("div", { class: "stack" }, prose(schema.description), fieldTable("", fieldsOf(schema))),
    );
  return [
    pageHead(
      `${info.title} API ${info.version}`,
      info.summary,
      h("a", { class: "button", href: "/openapi.json" }, "OpenAPI file"),
    ),
    prose(info.description),
    prose(
      "If the server has a key, send it as `Authorization: Bearer KEY`. Errors are `application/problem+json`, with a `code` for programs and a `detail` for people.",
    ),
    [...new Set(routes.map(({ tags }) => tags?.[0]))].map((tag) =>
      group(
        tag,
        routes.filter(({ tags }) => tags?.[0] === tag).map((each) => route(each, schemas)),
      ),
    ),
    group(
      "Types",
      Object.entries(schemas)
        .filter(([name]) => !name.startsWith("Body_"))
        .map(type),
    ),
  ];
}

function openLinked() {
  const linked = document.getElementById(location.hash.slice(1));
  linked?.toggleAttribute("open", true);
  linked?.scrollIntoView();
}

const content = await get("/openapi.json").then(reference, (error) => notice("error", error.message));
put(document.querySelector("main"), h("section", { class: "stack reference" }, content));
addEventListener("hashchange", openLinked);
openLinked();
