// Form fields. Each is a `node` to show and a `read` function that gives its value for the API.

import { h } from "./dom.js";
import { TIME_UNITS, unitFor } from "./format.js";
import { indent, Verbatim } from "./json.js";

let fieldsMade = 0;

export function labelled(label, control, hint, beside) {
  control.id = `field-${++fieldsMade}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h("div", { class: "field" },
    h("label", { for: control.id }, label),
    beside ? h("div", { class: "pair" }, control, beside) : control,
    hint && h("small", { id: `${control.id}-hint` }, hint));
}

/** `options` are pairs of a value and its label. */
export const select = (options, chosen, attributes) =>
  h("select", attributes, options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));

const AS_TYPED = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

export function textField(label, attributes, hint) {
  const input = h("input", { required: true, ...AS_TYPED, ...attributes });
  return { node: labelled(label, input, hint), read: () => input.value };
}

export function areaField(label, text, attributes, hint) {
  const area = h("textarea", { rows: 4, ...AS_TYPED, ...attributes }, text);
  return { node: labelled(label, area, hint), read: () => area.value };
}

/** Reads as null while it is empty. */
export function numberField(label, value, attributes, hint) {
  const { node, read } = textField(label, { type: "number", step: "any", value, ...attributes }, hint);
  return { node, read: () => (read() === "" ? null : Number(read())) };
}

export function choiceField(label, options, chosen, hint) {
  const control = select(options, chosen);
  return { node: labelled(label, control, hint), read: () => control.value };
}

export function percentField(label, fraction, hint) {
  const rounded = (value) => Number(value.toPrecision(12)); // 0.07 × 100 is 7.000000000000001
  const { node, read } = numberField(label, rounded(fraction * 100), { min: 0, max: 99.999 }, hint);
  return { node, read: () => rounded(read() / 100) };
}

export function durationField(label, seconds, hint) {
  const [, length] = unitFor(seconds);
  const input = h("input", { type: "number", required: true, min: 0, step: "any", value: seconds / length });
  const unit = select(TIME_UNITS.map(([name, each]) => [each, `${name}s`]), length, { "aria-label": `${label}: unit` });
  return { node: labelled(label, input, hint, unit), read: () => Math.round(input.value * unit.value) };
}

export function payloadField(text) {
  const { node, read } = areaField("Payload", text === "null" ? "" : indent(text), { rows: 8, class: "code" },
    'Any JSON, such as {"color": "#0a0"}. Your app gets it with each decision. Leave it empty for none.');
  return { node, read: () => new Verbatim(read().trim() || "null", "The payload") };
}

/** Several fields as one, whose value is an object. */
export const group = (fields) => ({
  node: Object.values(fields).map((field) => field.node),
  read: () => Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, field.read()])),
});
