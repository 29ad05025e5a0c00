// The page's cursor: {at: {recording: place in its own axis}, indication}. It is kept here, and not
// only announced, because a viewer may still be loading when it is set.

let cursor = { at: {}, indication: null };
const moves = new EventTarget();

export const currentCursor = () => cursor;

export function setCursor(at, indication = null) {
  cursor = { at, indication };
}

/** Make the viewers go to the cursor. One that has set it itself is there already. */
export function announceCursor() {
  moves.dispatchEvent(new Event("move"));
}

export function onCursor(listener, signal) {
  moves.addEventListener("move", () => listener(cursor), { signal });
}
