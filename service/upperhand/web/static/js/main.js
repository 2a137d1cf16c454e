// Picks the page from the address: `#experiment=NAME`, or else the list. `key=KEY` signs in.

import { isSignedIn, NAME_PATTERN, session, signIn, signOut } from "./api.js";
import { experimentPage } from "./experiment.js";
import { listPage } from "./list.js";
import { signInPage, whyRefused } from "./sign-in.js";

const main = document.querySelector("main");
let leaving = new AbortController();

const address = () => new URLSearchParams(location.hash.slice(1));

function show(complaint) {
  leaving.abort();
  leaving = new AbortController();
  document.querySelector("dialog")?.close();
  document.getElementById("session").hidden = !isSignedIn();
  main.replaceChildren(page(complaint));
  document.title = `${main.querySelector("h1").textContent} · Upperhand`;
  (main.querySelector(".sign-in input") ?? main.querySelector("h1")).focus();
  scrollTo(0, 0);
}

function page(complaint) {
  if (!isSignedIn()) return signInPage(complaint, show);
  const name = address().get("experiment") ?? "";
  return new RegExp(`^${NAME_PATTERN}$`).test(name) ? experimentPage(name, leaving.signal) : listPage(leaving.signal);
}

async function route() {
  const rest = address();
  const key = rest.get("key");
  if (key === null) return show();
  rest.delete("key");
  history.replaceState(null, "", `#${rest}`);
  show(await signIn(key).catch(whyRefused));
}

function leave(complaint) {
  signOut();
  show(complaint);
}

session.addEventListener("refused", () => leave("The service no longer accepts your key. Sign in again."));
document.getElementById("sign-out").onclick = () => leave();
addEventListener("hashchange", route);
route();
