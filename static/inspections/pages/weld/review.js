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

  /** Turn to another page of findings. With no query it is the first that has any to review. */
  function turnTo(query) {
    const fragment = element.querySelector("[data-fragment]");
    fragment.dataset.fragment = fragment.dataset.fragment.split("?")[0] + query;
    return fragment;
  }

  function restore() {
    const waiting = all().filter((item) => item.dataset.state === "unreviewed");
    const refused = element.querySelector('[role="alert"]');
    if (reviewed && !refused) {
      choose(waiting[0] ?? byId(chosen), { focus: true });
    } else {
      choose(byId(chosen) ?? waiting[0] ?? all()[0]);
    }
    reviewed = false;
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
    if (reviewed) turnTo("");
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
    else if (element.querySelector("[data-page]")) reload(turnTo(`?indication=${chosen}`));
  });
  element.addEventListener("click", ({ target }) => {
    if (target.dataset.page) reload(turnTo(`?page=${target.dataset.page}`));
  });

  // The findings may be slower to load than the form, and a verdict must rest on what was on show.
  document.querySelector("[data-verdict]").addEventListener(
    "submit",
    ({ target: { revision } }) => {
      const shown = Number(element.querySelector("[data-revision]")?.dataset.revision ?? 0);
      if (!revision || shown >= Number(revision.value)) return;
      revision.value = shown;
      reload(element.querySelector("[data-fragment]"));
    },
    { capture: true },
  );

  const step = (by) => choose(all()[all().indexOf(current()) + by], { focus: true });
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
