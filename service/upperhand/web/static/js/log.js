// Saving the decision log as a file.

import { request } from "./api.js";
import { h } from "./dom.js";
import { plural } from "./format.js";
import { toast } from "./widgets.js";

const PAGE_EVENTS = 50_000;
const PAGE_SECONDS = 120;
/** The file is put together in the browser's memory. */
const MOST_PAGES = 20;
const SAVING_MS = 60_000;

export async function downloadLog({ name, path }, format) {
  toast("Preparing the download…");
  const pages = [];
  let [cursor, more, dropped] = ["", true, 0];
  while (more && pages.length < MOST_PAGES) {
    const query = new URLSearchParams({ format, cursor, limit: PAGE_EVENTS });
    const { text, headers } = await request(`${path}/decisions?${query}`, { seconds: PAGE_SECONDS });
    const repeatsHeading = format === "csv" && pages.length > 0;
    pages.push(new Blob([repeatsHeading ? text.slice(text.indexOf("\n") + 1) : text]));
    cursor = headers.get("Upperhand-Cursor");
    more = headers.get("Upperhand-More") === "true";
    dropped += Number(headers.get("Upperhand-Dropped"));
  }
  const href = URL.createObjectURL(new Blob(pages));
  h("a", { href, download: `${name}-decisions.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
  toast([
    "Downloaded the decision log.",
    dropped > 0 ? ` Its size limit had already removed ${plural(dropped, "event")}.` : "",
    more ? " The file holds only the oldest events; read the rest through the API." : "",
  ].join(""), dropped > 0 || more ? "bad" : "good");
}
