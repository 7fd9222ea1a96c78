// Keeps the page current: fetches its content again, and changes only what differs,
// so that scroll, focus and selected text stay as they are.

const MIN_REST_MS = 1000;
const REST_RATIO = 5; // A page that is slow to make is asked for less often.
const TIMEOUT_MS = 8000;

const content = document.getElementById("content");
const contact = document.getElementById("contact");
let lastContact = new Date();

function patchChildren(old, fresh) {
  const children = [...fresh.childNodes];
  const ids = new Set(children.map((child) => child.id));
  for (const child of [...old.children]) {
    if (child.id && !ids.has(child.id)) child.remove();
  }
  children.forEach((child, index) => {
    const present = old.childNodes[index];
    if (present?.nodeName === child.nodeName && present.id === child.id) patch(present, child);
    else if (present && !present.id && !child.id) present.replaceWith(child);
    else old.insertBefore(child, present ?? null);
  });
  while (old.childNodes.length > children.length) old.lastChild.remove();
}

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches(".tile") && old.className !== fresh.className) highlight(old);
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  patchChildren(old, fresh);
}

function highlight(tile) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  tile.animate({ boxShadow: ["0 0 0 4px currentColor", "0 0 0 0 transparent"] }, 1500);
}

function showContact(problem) {
  const degraded = content.querySelector("#outages p") !== null;
  let text = degraded ? "Degraded" : "Live";
  if (problem) text = `${problem} · last update ${lastContact.toISOString().slice(11, 19)} UTC`;
  if (contact.textContent !== text) contact.textContent = text;
  contact.classList.toggle("degraded", degraded);
  document.body.classList.toggle("stale", Boolean(problem));
}

async function refresh() {
  // Not a relative address: fetch refuses one if the page was opened with a password in its own.
  const response = await fetch(location.origin + location.pathname + location.search, {
    headers: { "X-Fragment": "1" },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (![200, 404, 503].includes(response.status)) return showContact(`Refused (${response.status})`);
  const fresh = document.createElement("template");
  fresh.innerHTML = await response.text();
  if (response.status === 503) {
    patch(document.getElementById("outages"), fresh.content.getElementById("outages"));
    return showContact("Postgres is not answering");
  }
  patchChildren(content, fresh.content);
  lastContact = new Date();
  showContact(null);
}

async function keepFresh() {
  const started = performance.now();
  if (!document.hidden) await refresh().catch(() => showContact("Lost contact"));
  const rest = Math.min(TIMEOUT_MS, (performance.now() - started) * REST_RATIO);
  setTimeout(keepFresh, Math.max(MIN_REST_MS, rest));
}

// The browser restores the window's scroll position, but the board scrolls inside the window.
function keepBoardPosition() {
  const board = document.getElementById("board");
  if (!board) return;
  const [{ type }] = performance.getEntriesByType("navigation");
  const saved = sessionStorage.getItem(location.href);
  if (saved && type !== "navigate") board.scrollTo(...JSON.parse(saved));
  addEventListener("pagehide", () => {
    sessionStorage.setItem(location.href, JSON.stringify([board.scrollLeft, board.scrollTop]));
  });
}

keepBoardPosition();
showContact(null);
contact.hidden = false;
setTimeout(keepFresh, MIN_REST_MS);
