// One frame of a recording with its fit. It follows the page's cursor, and sends seamline:seek when
// its own buttons move it, or seamline:frame whenever it has drawn one.

import { request } from "../../seamline/fragments.js";
import { draw } from "../../inspections/charts/plots.js";
import { currentCursor, onCursor } from "../../inspections/pages/weld/cursor.js";

const make = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

export function mount(element, signal) {
  const part = (name) => element.querySelector(`[data-${name}]`);
  const recording = Number(element.dataset.recording);
  const checks = element.querySelectorAll("[data-checks]");
  let shown;
  let wanted; // Only the latest request is fetched, however fast the cursor moves.
  let busy = false;

  async function show(query) {
    wanted = query;
    if (busy) return;
    busy = true;
    while (wanted && !signal.aborted) {
      const asked = wanted;
      wanted = null;
      try {
        const response = await request(`${element.dataset.url}?${new URLSearchParams(asked)}`);
        shown = await response.json();
      } catch {
        shown = {
          ...shown,
          title: "",
          notice: "The spectrum could not be loaded.",
          facts: [],
          figures: {},
        };
      }
      await paint();
      const detail = { recording, at: shown.at, place: shown.place };
      document.dispatchEvent(new CustomEvent("seamline:frame", { detail }));
      if ("frame" in asked) document.dispatchEvent(new CustomEvent("seamline:seek", { detail }));
    }
    busy = false;
  }

  async function paint() {
    part("title").textContent = shown.title;
    Object.assign(part("notice"), { textContent: shown.notice, hidden: !shown.notice });
    part("facts").replaceChildren(
      ...shown.facts.map(([name, value]) => {
        const fact = make("div");
        fact.append(make("dt", name), make("dd", value));
        return fact;
      }),
    );
    for (const button of element.querySelectorAll("[data-step]")) button.hidden = shown.frames < 2;
    if (part("open")) part("open").search = `at=${shown.at}`;
    for (const check of checks) check.hidden = !shown.figures[check.dataset.checks];
    const plots = [...element.querySelectorAll("[data-plot]")];
    for (const plot of plots) plot.hidden = !shown.figures[plot.dataset.plot];
    for (const plot of plots.filter((each) => !each.closest("[hidden], details:not([open])"))) {
      await draw(plot, shown.figures[plot.dataset.plot]);
    }
  }

  for (const check of checks) check.addEventListener("toggle", () => shown && paint());
  element.addEventListener("click", ({ target }) => {
    if (target.dataset.step && shown)
      show({ frame: (wanted?.frame ?? shown.frame) + Number(target.dataset.step) });
  });
  onCursor(({ at }) => recording in at && show({ at: at[recording] }), signal);
  // Aligning moves the frame along the seam.
  document.addEventListener("seamline:changed", () => shown && show(wanted ?? { at: shown.at }), {
    signal,
  });
  show({ at: currentCursor().at[recording] ?? element.dataset.at });
}
