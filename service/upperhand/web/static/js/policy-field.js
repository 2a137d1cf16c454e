// The policy and its parameters, built from the service's schema so that a new policy appears here.

import { read } from "./api.js";
import { h } from "./dom.js";
import { choiceField, group, numberField, textField } from "./fields.js";
import { parse } from "./json.js";

async function policySchemas() {
  const { schemas } = (await read("openapi.json")).components;
  const references = Object.entries(schemas.ConfigUpdate.properties.policy.discriminator.mapping);
  return new Map(references.map(([name, reference]) => [name, schemas[reference.split("/").pop()]]));
}

/** An empty field reads as null, which leaves the parameter at its default. */
function parameterField(name, declared, given) {
  const schema = declared.anyOf?.[0] ?? declared;
  const value = given ?? declared.default;
  if (schema.enum) return choiceField(name, schema.enum.map((each) => [each, each]), value, schema.description);
  if (schema.type !== "object") return numberField(name, value, { required: false }, schema.description);
  const text = textField(name, { required: false, value: value && JSON.stringify(value) },
    schema.description ?? 'By arm, as JSON: {"control": 3, "green": 1}.');
  return { node: text.node, read: () => parse(text.read().trim() || "null", name) };
}

export async function policyField(current) {
  const schemas = await policySchemas();
  const choice = choiceField("Policy", [...schemas.keys()].map((name) => [name, name]), current.name,
    "How traffic is divided. live-ucb loses the fewest conversions; top-two proves a winner soonest.");
  const place = h("div", { class: "columns" });
  let parameters;

  function showParameters() {
    const given = choice.read() === current.name ? current : {};
    const declared = Object.entries(schemas.get(choice.read()).properties).filter(([name]) => name !== "name");
    parameters = group(Object.fromEntries(
      declared.map(([name, schema]) => [name, parameterField(name, schema, given[name])])));
    place.replaceChildren(...parameters.node);
  }

  choice.node.onchange = showParameters;
  showParameters();
  return {
    node: [choice.node, place],
    read: () => Object.fromEntries([
      ["name", choice.read()],
      ...Object.entries(parameters.read()).filter(([, value]) => value !== null),
    ]),
  };
}
