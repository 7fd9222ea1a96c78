// Makes an element equal to a fresh one by changing only what differs,
// so that scroll, focus and selected text stay as they are.

const COPY_PATIENCE_MS = 10000;
const patchedAt = new WeakMap();

// An element with a key stands for one thing, and is never rewritten into its neighbour.
const keyOf = (node) => node.id || node.dataset?.key;

export function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (keepsToItsCopy(old, fresh) || old.isEqualNode(fresh)) return;
  if (old.matches(".tile") && old.className !== fresh.className) highlight(old);
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  patchChildren(old, fresh);
}

function patchChildren(old, fresh) {
  const children = [...fresh.childNodes];
  const keys = new Set(children.map(keyOf));
  const kept = new Map();
  for (const child of [...old.children].filter(keyOf)) {
    if (keys.has(keyOf(child))) kept.set(keyOf(child), child);
    else remove(child);
  }
  let next = old.firstChild;
  const take = () => {
    const taken = next;
    next = next.nextSibling;
    return taken;
  };
  for (const child of children) {
    const same = kept.get(keyOf(child));
    kept.delete(keyOf(child));
    // Moving an element would take its focus, so what stands before it goes instead.
    while (same && !keyOf(next)) remove(take());
    const isAlike = !keyOf(child) && next?.nodeName === child.nodeName && !keyOf(next);
    if (same === next || isAlike) patch(take(), child);
    else if (same) patch(old.insertBefore(same, next), child);
    else old.insertBefore(child, next);
  }
  while (next) remove(take());
}

function remove(node) {
  if (node.contains(document.activeElement)) {
    node.parentElement.closest("[tabindex]")?.focus({ preventScroll: true });
  }
  node.remove();
}

// Copies behind one address answer in turn, and each has figures of its own.
function keepsToItsCopy(old, fresh) {
  if (!old.dataset.copy) return false;
  const isRecent = performance.now() - (patchedAt.get(old) ?? 0) < COPY_PATIENCE_MS;
  if (old.dataset.copy !== fresh.dataset.copy && isRecent) return true;
  patchedAt.set(old, performance.now());
  return false;
}

function highlight(tile) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  tile.animate({ boxShadow: ["0 0 0 4px currentColor", "0 0 0 0 transparent"] }, 1500);
}
