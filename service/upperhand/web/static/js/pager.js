// Filtering a long list by name, and showing it a page at a time.

import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { button } from "./widgets.js";

/** `redraw` is called when the user wants other items. Both controls hide while one page holds all. */
export function pager(noun, size, redraw) {
  let page = 0;
  const turnTo = (wanted) => {
    page = wanted;
    redraw();
  };
  const label = `Filter ${noun}`;
  const filter = h("input", {
    type: "search", placeholder: label, "aria-label": label, hidden: true, oninput: () => turnTo(0),
  });
  const footer = h("nav", { class: "pager", "aria-label": `Pages of ${noun}`, hidden: true });

  function visible(items) {
    const wanted = filter.value.trim().toLowerCase();
    const matches = items.filter((item) => item.name.toLowerCase().includes(wanted));
    const last = Math.max(Math.ceil(matches.length / size) - 1, 0);
    page = Math.min(Math.max(page, 0), last);
    const shown = matches.slice(page * size, (page + 1) * size);
    const range = `${count(page * size + 1)}–${count(page * size + shown.length)} of ${count(matches.length)}`;
    filter.hidden = footer.hidden = items.length <= size && !wanted;
    // Not `disabled`, which would drop the focus on reaching either end.
    fill(footer,
      h("span", { role: "status" }, shown.length ? range : `No ${noun} match.`),
      button("Previous", () => turnTo(page - 1), { "aria-disabled": String(page === 0) }),
      button("Next", () => turnTo(page + 1), { "aria-disabled": String(page === last) }));
    return shown;
  }

  return { filter, footer, visible, restart: () => turnTo(0) };
}
