// Working through the findings, by mouse or keyboard. The open indication is the chosen one.

import { reload } from "../../../seamline/fragments.js";

export function mount(element) {
  const all = () => [...element.querySelectorAll("[data-indication]")];
  const current = () => element.querySelector("[data-indication][open]");
  const byId = (id) => element.querySelector(`[data-indication="${id}"]`);
  let chosen = null;
  let reviewed = false;

  function choose(item, { focus = false } = {}) {
    if (!item) return;
    item.open = true;
    if (focus) item.querySelector("summary").focus();
  }

  const fragment = element.querySelector("[data-fragment]");
  const pages = () => element.querySelector("[data-pages]");
  let landing = null; // Which indication to go to once the page has turned: 0, or -1 for the last.

  /** Say which page of findings the next load is to bring. */
  function aim(query) {
    fragment.dataset.fragment = fragment.dataset.fragment.split("?")[0] + query;
  }

  function turnTo(page, index = 0) {
    landing = index;
    aim(`?page=${page}`);
    reload(fragment);
  }

  function restore() {
    const waiting = all().filter((item) => item.dataset.state === "unreviewed");
    const refused = element.querySelector('[role="alert"]');
    if (pages()) {
      pages().value = pages().dataset.pages; // A refresh keeps what was chosen in a list.
      aim(`?page=${pages().value}`);
    }
    if (landing !== null) {
      const isInPager = document.activeElement.closest("nav");
      choose(all().at(landing), { focus: !isInPager });
    } else if (reviewed && !refused) {
      choose(waiting[0] ?? byId(chosen), { focus: true });
    } else {
      choose(byId(chosen) ?? waiting[0] ?? all()[0]);
    }
    [reviewed, landing] = [false, null];
    element.querySelectorAll('[name="defect"]').forEach(nameButton);
  }

  function nameButton({ form, value }) {
    const button = form.querySelector("[data-confirm]");
    if (!button) return;
    button.textContent = ["", value].includes(button.dataset.defect) ? "Confirm" : "Reclassify";
  }

  element.addEventListener("seamline:loaded", ({ target }) => {
    if (target.parentElement === element) restore();
  });
  element.addEventListener("submit", ({ target }) => {
    reviewed = target.matches(".review");
  });
  element.addEventListener(
    "toggle",
    ({ target }) => {
      const id = Number(target.dataset.indication);
      if (!id || !target.open || id === chosen) return;
      chosen = id;
      element.dataset.chosen = id;
      document.dispatchEvent(new CustomEvent("seamline:choose", { detail: { indication: id } }));
    },
    { capture: true },
  );
  element.addEventListener(
    "change",
    ({ target }) => target.name === "defect" && nameButton(target),
  );
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches(".review select")) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  });
  document.addEventListener("seamline:band", ({ detail }) => {
    chosen = detail; // The cursor is there already, and must not jump.
    if (byId(chosen)) choose(byId(chosen));
    else if (pages()) {
      aim(`?indication=${chosen}`);
      reload(fragment);
    }
  });
  element.addEventListener("click", ({ target }) => {
    if (target.dataset.page) turnTo(target.dataset.page);
  });
  element.addEventListener("change", ({ target }) => {
    if (target === pages()) turnTo(target.value);
  });

  // The findings may be slower to load than the form, and a verdict must rest on what was on show.
  document.querySelector("[data-verdict]").addEventListener(
    "submit",
    ({ target: { revision } }) => {
      const shown = Number(element.querySelector("[data-revision]")?.dataset.revision ?? 0);
      if (!revision || shown >= Number(revision.value)) return;
      revision.value = shown;
      reload(fragment);
    },
    { capture: true },
  );

  function step(by) {
    const item = all()[all().indexOf(current()) + by];
    const turn = element.querySelector(`nav [name="${by > 0 ? "next" : "previous"}"]:enabled`);
    if (item) choose(item, { focus: true });
    else if (turn && current()) turnTo(turn.dataset.page, by > 0 ? 0 : -1);
  }

  const keys = {
    j: () => step(1),
    k: () => step(-1),
    c: () => current()?.querySelector("[data-confirm]")?.click(),
    t: () => current()?.querySelector('[name="defect"]')?.focus(),
    d: () => current()?.querySelector('[name="reason"]')?.focus(),
    v: () => {
      const decision = document.querySelector('[data-verdict] [name="decision"]');
      decision?.closest("details")?.setAttribute("open", "");
      decision?.focus();
    },
    n: () => document.querySelector("[data-next]")?.click(),
  };
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches(
      'textarea, select, input:not([type="radio"], [type="range"])',
    );
    if (typing && event.key === "Escape") event.target.blur();
    // A held key must not confirm one indication after another.
    if (typing || event.repeat || event.defaultPrevented) return;
    const action = keys[event.key?.toLowerCase()]; // Also with Caps Lock on.
    if (event.ctrlKey || event.metaKey || event.altKey || !action) return;
    event.preventDefault();
    action();
  });
  restore();
}
