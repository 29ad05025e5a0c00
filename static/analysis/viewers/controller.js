// What the scan and radiograph viewers share: fetching, read-outs, keys and the weld page's cursor.

import { request } from "../../seamline/fragments.js";
import { currentCursor, onCursor } from "../../inspections/pages/weld/cursor.js";

const RETRY_MS = 5000;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A number with its unit, or a dash for what is unknown. */
export function quantity(value, decimals, unit = "", signDisplay = "negative") {
  if (!Number.isFinite(value)) return "–";
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals, signDisplay };
  return `${value.toLocaleString("en-GB", digits).replace("-", "−")} ${unit}`.trim();
}

export class Controller {
  #frame = 0;
  #layoutRequest = null;
  #marks = [];
  #follow = null;
  #missed = null; // The cursor, while it names an indication that the layout does not have yet.
  #lastSeek = NaN;

  constructor(root, signal, draw) {
    Object.assign(this, { root, signal, draw });
    this.recording = Number(root.dataset.recording);
    this.initial = JSON.parse(root.querySelector("script").textContent);
    this.out = this.#byName("out");
    this.controls = this.#byName("control");
    this.on(root, "keydown", (event) => {
      if (event.key !== "Enter" || !event.target.matches("form select")) return;
      event.preventDefault();
      event.target.form.requestSubmit();
    });
    const sizes = new ResizeObserver(() => this.redraw());
    for (const canvas of root.querySelectorAll("canvas")) sizes.observe(canvas);
    signal.addEventListener("abort", () => sizes.disconnect());
  }

  #byName(key) {
    const elements = this.root.querySelectorAll(`[data-${key}]`);
    return Object.fromEntries([...elements].map((element) => [element.dataset[key], element]));
  }

  on(target, type, listener) {
    target.addEventListener(type, listener, { signal: this.signal });
  }

  /** Draw once in the next frame, however often this is called before it. */
  redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.draw();
    });
  }

  /** Fill read-outs by name. One with no text is hidden. */
  show(texts) {
    for (const [name, text] of Object.entries(texts)) {
      if (this.out[name].textContent !== text) this.out[name].textContent = text;
      this.out[name].hidden = !text;
    }
  }

  /** Show a message under the image. `tone` is "success", "warning" or "error". */
  say(status, tone = "") {
    this.out.status.className = `notice ${tone}`;
    this.show({ status });
  }

  /** The answer's "json" or "arrayBuffer", or null after a failure, which is shown. */
  async fetch(url, query, as) {
    try {
      const response = await request(`${url}?${new URLSearchParams(query)}`, {
        signal: this.signal,
      });
      if (!response.ok || response.redirected) throw new Error(`status ${response.status}`);
      const body = await response[as]();
      this.show({ failure: "" });
      return body;
    } catch (error) {
      this.show({
        failure: `The image could not be loaded (${error.message}). Try again, or reload the page.`,
      });
      return null;
    }
  }

  /** Fetch a layout for `show`, until it has come or a later call has taken this one's place. */
  async loadLayout(url, query, show) {
    const request = (this.#layoutRequest = Symbol());
    const isWanted = () => request === this.#layoutRequest && !this.signal.aborted;
    const layout = await this.fetch(url, query, "json");
    if (!isWanted()) return;
    if (!layout) {
      setTimeout(() => isWanted() && this.loadLayout(url, query, show), RETRY_MS);
      return;
    }
    this.#marks = layout.marks;
    show(layout);
    if (this.markOf(this.#missed?.indication)) this.#goTo(this.#missed);
    this.redraw();
  }

  markOf(id) {
    return this.#marks.find((mark) => mark.id === id);
  }

  /** Give the keys back to the image. */
  focus() {
    const canvases = [...this.root.querySelectorAll("canvas")];
    if (canvases.includes(document.activeElement)) return;
    canvases.find((canvas) => canvas.checkVisibility())?.focus({ preventScroll: true });
  }

  /** Post a form that answers with {saved} or {errors}. Its button waits meanwhile. */
  async save(form, url, body) {
    const button = form.querySelector(".primary");
    button.disabled = true;
    const answer = await request(url, { method: "POST", body })
      .then((response) => response.json())
      .catch(() => ({
        errors: ["The server did not answer. Check the weld's history before you save again."],
      }));
    button.disabled = false;
    return answer;
  }

  /** Run actions from buttons, and from keys while the focus is in the viewer. */
  bind(actions, keys) {
    const run = (action, ...values) => {
      action(...values);
      this.redraw();
    };
    this.on(this.root, "click", ({ target }) => {
      const name = target.closest("[data-action]")?.dataset.action;
      if (name) run(actions[name]);
    });
    this.on("alone" in this.root.dataset ? document : this.root, "keydown", (event) => {
      const { key, target } = event;
      const action = keys[key.length === 1 ? key.toLowerCase() : key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      const typing = target.closest(
        "form, select, textarea, input:not([type=range], [type=checkbox])",
      );
      const native =
        (key === "Enter" && target.matches("a, button")) ||
        (key.length > 1 && target.matches("[type=range]") && target !== this.controls.position);
      if (key === "Escape" || !(typing || native)) {
        event.preventDefault();
        run(action, event.shiftKey ? 10 : 1);
      }
      event.stopPropagation(); // The weld page has its own use for these keys.
    });
  }

  /** Call `follow({at, indication})` now, and whenever anything but this viewer sets the cursor. */
  followCursor(follow) {
    this.#follow = follow;
    const own = ({ at, indication }) => ({ at: at[this.recording], indication });
    onCursor((cursor) => this.#goTo(own(cursor)), this.signal);
    this.#goTo("alone" in this.root.dataset ? this.initial : own(currentCursor()));
  }

  #goTo(place) {
    this.#lastSeek = NaN;
    this.#missed = this.markOf(place.indication) ? null : place;
    this.#link(place);
    this.#follow(place);
    this.redraw();
  }

  /** Tell the page that the viewer has moved by itself, perhaps to an indication. */
  seek(at, indication = null) {
    this.#missed = null;
    this.#link({ at, indication });
    if (at == null || at === this.#lastSeek) return;
    this.#lastSeek = at;
    const detail = { recording: this.recording, at };
    document.dispatchEvent(new CustomEvent("seamline:seek", { detail }));
  }

  /** The full page opens on what is shown here. */
  #link({ at, indication }) {
    const link = this.root.querySelector("[data-full-page]");
    const known = Object.entries({ at, indication }).filter(([, value]) => value != null);
    if (link) link.search = new URLSearchParams(known);
  }
}

export function markLabel({ state, label }) {
  return { unreviewed: `! ${label}`, confirmed: `▲ ${label}`, dismissed: `– ${label} (dismissed)` }[
    state
  ];
}
