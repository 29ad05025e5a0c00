// The list of a film's or a scan's indications: which are chosen, and the keys that review them.

export class ReviewList {
  chosen = new Set(); // Of ids.
  #reviewed = false;

  /** `open(id)` brings an indication into view, and `onRun()` hears of a new search. */
  constructor(element, controller, { open, onRun }) {
    Object.assign(this, { element, controller, open, onRun, run: element.dataset.run });
    this.choose([]); // The list may have loaded before this script.
    controller.on(element, "seamline:loaded", () => this.#restore());
    controller.on(element, "submit", () => (this.#reviewed = true));
    controller.on(element, "click", ({ target }) => {
      const id = Number(target.closest("[data-mark]")?.dataset.mark);
      if (id && target.matches("input")) this.toggle(id);
      else if (id) this.visit(id);
    });
    controller.on(element, "keydown", ({ key }) => key === "Escape" && controller.focus());
    // A held key must not confirm one indication after another.
    const holdBack = (event) =>
      event.repeat && event.key.toLowerCase() === "c" && event.stopPropagation();
    window.addEventListener("keydown", holdBack, { capture: true, signal: controller.signal });
  }

  get keys() {
    const control = (selector) => this.element.querySelector(selector);
    return {
      j: () => this.#step(1),
      k: () => this.#step(-1),
      c: () => control("[data-list-confirm]")?.click(),
      t: () => control('[name="defect"]')?.focus(),
      d: () => control('[name="reason"]')?.focus(),
      u: () => this.chooseUnreviewed(),
    };
  }

  /** The chosen ones for a form, each with the review that the list shows on it. */
  get asSeen() {
    const rows = this.#rows().filter((row) => this.chosen.has(idOf(row)));
    return rows.map(({ dataset }) => `${dataset.mark}:${dataset.review}`).join(" ");
  }

  choose(ids) {
    this.chosen = new Set(ids);
    const rows = this.#rows().filter((row) => this.chosen.has(idOf(row)));
    for (const row of this.#rows()) {
      const chosen = this.chosen.has(idOf(row));
      row.classList.toggle("chosen", chosen);
      row.querySelectorAll("input").forEach((box) => (box.checked = chosen));
    }
    for (const field of this.element.querySelectorAll('[name="chosen"]')) {
      field.value = this.asSeen;
    }
    const count = this.element.querySelector("[data-chosen-count]");
    if (count) count.textContent = `${rows.length || "None"} chosen`;
    if (rows.length === 1) this.#scrollTo(rows[0]);
    this.controller.redraw();
  }

  toggle(id) {
    if (!this.chosen.delete(id)) this.chosen.add(id);
    this.choose(this.chosen);
  }

  chooseUnreviewed() {
    this.choose(this.#unreviewed().map(idOf));
  }

  /** Choose one indication, here and among the weld page's findings. */
  pick(id) {
    this.choose([id]);
    document.dispatchEvent(new CustomEvent("seamline:band", { detail: id }));
  }

  visit(id) {
    this.pick(id);
    this.open(id);
  }

  #rows() {
    return [...this.element.querySelectorAll("[data-mark]")];
  }

  #unreviewed() {
    return this.#rows().filter((row) => row.dataset.state === "unreviewed");
  }

  #step(by) {
    const rows = this.#rows();
    const row = rows[rows.findLastIndex((each) => this.chosen.has(idOf(each))) + by];
    if (row) this.visit(idOf(row));
  }

  /** Scroll the list alone: the page must stay on the image. */
  #scrollTo(row) {
    const list = row.closest(".review-list");
    const below = row.getBoundingClientRect().top - list.getBoundingClientRect().top;
    list.scrollTop += below - (list.clientHeight - row.offsetHeight) / 2;
  }

  /** After a review, go on to the next unreviewed indication. */
  #restore() {
    const { run } = this.element.querySelector("[data-run]").dataset;
    if (this.run !== run) this.onRun();
    this.run = run;
    const saved = this.#reviewed && !this.element.querySelector('[role="alert"]');
    if (this.#reviewed) this.controller.focus();
    this.#reviewed = false;
    if (!saved) return this.choose(this.chosen);
    const rows = this.#rows();
    const last = rows.findLastIndex((row) => this.chosen.has(idOf(row)));
    const waiting = this.#unreviewed();
    const next = waiting.find((row) => rows.indexOf(row) > last) ?? waiting[0];
    if (next) this.visit(idOf(next));
    else this.choose([]);
  }
}

const idOf = (row) => Number(row.dataset.mark);
