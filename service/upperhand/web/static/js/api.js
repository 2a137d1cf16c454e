// The admin API. The key lives in this tab's sessionStorage and travels only in a header, so no
// other origin can read it or make the browser send it. Paths are relative, to work behind a prefix.

import { stringify } from "./json.js";

const STORED_AS = "upperhand-admin-key";
const TIMEOUT_SECONDS = 10;

export const NAME_PATTERN = "[A-Za-z0-9][A-Za-z0-9._\\-]{0,99}";

/** Fires `refused` when the service stops accepting the key. */
export const session = new EventTarget();

/** `status` is 0 if nothing answered. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  get isAboutKey() {
    return this.status === 401 || this.status === 403;
  }
}

export const isSignedIn = () => sessionStorage.getItem(STORED_AS) !== null;
export const signOut = () => sessionStorage.removeItem(STORED_AS);

export async function signIn(typed) {
  // A header holds bytes, and the service compares keys as UTF-8.
  const key = String.fromCharCode(...new TextEncoder().encode(typed.trim().replace(/\p{Cc}/gu, "?")));
  await send("experiments?limit=1", key, {});
  sessionStorage.setItem(STORED_AS, key);
}

async function send(path, key, { method = "GET", body, etag, onlyNew, seconds = TIMEOUT_SECONDS }) {
  let response, text;
  try {
    response = await fetch(path, {
      method,
      body: body && stringify(body),
      headers: {
        Authorization: `Bearer ${key}`,
        ...(etag && { "If-Match": etag }),
        ...(onlyNew && { "If-None-Match": "*" }),
      },
      signal: AbortSignal.timeout(seconds * 1000),
    });
    text = await response.text();
  } catch {
    const doubt = method === "GET" ? "" : " The change may not have been made.";
    throw new ApiError(0, `The service cannot be reached.${doubt}`);
  }
  if (response.ok) return { headers: response.headers, text };
  const isProblem = response.headers.get("Content-Type") === "application/problem+json";
  const detail = isProblem ? JSON.parse(text).detail : `The service answered with status ${response.status}.`;
  throw new ApiError(response.status, detail);
}

export async function request(path, options = {}) {
  const key = sessionStorage.getItem(STORED_AS);
  try {
    return await send(path, key, options);
  } catch (error) {
    if (error.isAboutKey && key === sessionStorage.getItem(STORED_AS)) session.dispatchEvent(new Event("refused"));
    throw error;
  }
}

export const read = async (path) => JSON.parse((await request(path)).text);

export const pathOf = (name) => `experiments/${encodeURIComponent(name)}`;
export const linkTo = (name) => `#${new URLSearchParams({ experiment: name })}`;
