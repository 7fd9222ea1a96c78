// Keeps the page current, and says so in plain sight when it cannot.

import { patch } from "./patch.js";

const MIN_REST_MS = 1000;
const MAX_REST_MS = 2000;
const REST_RATIO = 5; // A page that is slow to make is asked for less often.
const OVERDUE_MS = 4500;
const TIMEOUT_MS = 8000;

const [content, outages, contact, stale] = ["content", "outages", "contact", "stale"].map((id) =>
  document.getElementById(id),
);
let overdue;

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function showCurrent() {
  const isWell = !outages.querySelector("p") && content.dataset.status !== "503";
  setText(contact, isWell ? "Live" : "Degraded");
  contact.className = isWell ? "live" : "bad";
  document.body.classList.remove("stale");
  clearTimeout(overdue);
  // A timer, since a request that hangs reports nothing.
  overdue = setTimeout(showStale, OVERDUE_MS, "The service has sent no update.");
}

function showStale(why) {
  clearTimeout(overdue);
  setText(stale.querySelector("b"), `Out of date since ${content.dataset.asOf} UTC.`);
  setText(stale.querySelector("span"), why);
  setText(contact, "Out of date");
  contact.className = "bad";
  document.body.classList.add("stale");
}

// False once the page has become one that is not to be asked for again.
async function refresh() {
  // Not a relative address: fetch refuses one if the page was opened with a password in its own.
  const response = await fetch(location.origin + location.pathname + location.search, {
    headers: { "X-Refresh": "1" },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("#content[data-as-of]");
  // A list may come to an end, but a fault must not replace the last that is known.
  const isNews = response.ok || response.status === 404 || content.dataset.status !== "200";
  if (!fresh) {
    showStale(`Something else answers in the service’s place (HTTP ${response.status}).`);
  } else if (!isNews) {
    showStale(page.getElementById("problem").textContent);
  } else {
    document.title = page.title;
    patch(outages, page.getElementById("outages"));
    patch(content, fresh);
    showCurrent();
    if (response.ok && !page.querySelector("script")) {
      clearTimeout(overdue);
      patch(contact, page.getElementById("contact"));
      return false;
    }
  }
  return true;
}

async function keepFresh() {
  const started = performance.now();
  try {
    if (!document.hidden && !(await refresh())) return;
  } catch {
    showStale("The service cannot be reached.");
  }
  const rest = Math.min(MAX_REST_MS, (performance.now() - started) * REST_RATIO);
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
showCurrent();
setTimeout(keepFresh, MIN_REST_MS);
