// Payloads are handled as text: JSON.parse would turn 1.0 into 1, round large integers and
// reorder numeric keys.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s"{}[\],:]+/g;
const opens = (token) => token === "{" || token === "[";
const closes = (token) => token === "}" || token === "]";

/** The source text of each item of an array, or of each key and value of an object in turn. */
function parts(text) {
  const found = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (closes(token)) depth -= 1;
    else if (depth === 1) start = index;
    if (opens(token)) depth += 1;
    else if (depth === 1 && token !== "," && token !== ":") found.push(text.slice(start, index + token.length));
  }
  return found;
}

function member(text, name) {
  const found = parts(text);
  return found[found.findIndex((part, at) => at % 2 === 0 && part === `"${name}"`) + 1];
}

/** Each arm's payload in a report, exactly as the service wrote it. */
export const payloadTexts = (report) => parts(member(report, "arms")).map((arm) => member(arm, "payload"));

export function indent(text) {
  const tokens = text.match(TOKEN);
  let depth = 0;
  return tokens.map((token, at) => {
    const before = tokens[at - 1];
    if (closes(token)) depth -= 1;
    const breaks = before === "," || opens(before) !== closes(token);
    const space = breaks ? `\n${"  ".repeat(depth)}` : before === ":" ? " " : "";
    if (opens(token)) depth += 1;
    return space + token;
  }).join("");
}

export function parse(text, what) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${what} is not valid JSON: ${error.message}`);
  }
}

/** JSON that is sent as it was typed. */
export class Verbatim {
  constructor(text, what) {
    parse(text, what);
    this.text = text;
  }
}

export function stringify(value) {
  if (value instanceof Verbatim) return value.text;
  if (Array.isArray(value)) return `[${value.map(stringify)}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${stringify(item)}`)}}`;
}
