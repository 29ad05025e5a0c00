// Ties the charts, the cursor and the viewer beneath them together. Events on the document:
//
//   seamline:seek    sent by a viewer that moved by itself: {recording, at}
//   seamline:choose  sent by the findings: {indication}
//   seamline:band    sent here on a click in an indication's band: its id

import { activate, request } from "../../../seamline/fragments.js";
import { isBegun } from "../../../seamline/swap.js";
import { Chart } from "./chart.js";
import { announceCursor, currentCursor, setCursor } from "./cursor.js";

const RETRY_MS = 5000;

const within = (x, [start, end]) => start <= x && x <= end;
const toOwn = ({ origin, start, scale }, x) => origin + (x - start) / scale;
const toChart = ({ origin, start, scale }, at) => start + (at - origin) * scale;

export function mount(element) {
  const part = (name) => element.querySelector(`[data-${name}]`);
  const charts = new Map();
  let viewers = [];
  let shown = null; // The open viewer, with the controller that ends it.
  let pendingChoice = null; // An indication that was chosen before its band had arrived.

  async function fetchCharts(query) {
    const response = await request(`${element.dataset.url}?${new URLSearchParams(query)}`);
    if (!response.ok) throw new Error(`The tracks could not be loaded (${response.status}).`);
    return response.json();
  }

  async function fetchDetail(chart) {
    const [start, end] = chart.window ?? ["", ""];
    const requestId = (chart.requestId = Symbol());
    const answer = await fetchCharts({
      chart: chart.data.key,
      start,
      end,
      secondary: chart.secondary,
    });
    if (chart.requestId === requestId && answer.charts.length) await chart.show(answer.charts[0]);
  }

  let latest;
  async function refresh() {
    const requestId = (latest = Symbol());
    const answer = await fetchCharts({}).catch((error) => error);
    if (requestId !== latest) return;
    if (answer instanceof Error) {
      // No tracks must never be mistaken for a weld with nothing on it.
      const notice = Object.assign(document.createElement("p"), {
        className: "notice error chart",
      });
      notice.textContent = "The tracks could not be loaded. Trying again…";
      part("charts").replaceChildren(notice);
      setTimeout(refresh, RETRY_MS);
      return;
    }

    viewers = answer.viewers;
    const keys = answer.charts.map(({ key }) => key);
    for (const key of charts.keys()) if (!keys.includes(key)) charts.delete(key);
    for (const key of keys) {
      if (!charts.has(key))
        charts.set(key, new Chart(part("chart-template"), { fetchDetail, onPick }));
    }
    const wanted = keys.map((key) => charts.get(key).element);
    const present = [...part("charts").children];
    if (wanted.length !== present.length || wanted.some((each, i) => each !== present[i])) {
      part("charts").replaceChildren(...wanted);
    }
    await Promise.all(
      answer.charts.map((data) => {
        const chart = charts.get(data.key);
        return chart.window || chart.secondary ? fetchDetail(chart) : chart.show(data);
      }),
    );

    followAlignment();
    const chosen = Number(document.querySelector("[data-chosen]")?.dataset.chosen);
    if (pendingChoice || (chosen && !shown)) choose(pendingChoice ?? { indication: chosen });
    const still = viewers.find(({ recording }) => recording === shown?.recording);
    open(still ?? viewers[0]);
  }

  function open(viewer) {
    part("detail").hidden = !viewer;
    const focused = [...part("tabs").children].indexOf(document.activeElement);
    part("tabs").replaceChildren(
      ...viewers.map((each) =>
        Object.assign(document.createElement("button"), {
          textContent: each.name,
          ariaPressed: each === viewer,
          onclick: () => open(each),
        }),
      ),
    );
    part("tabs").children[focused]?.focus({ preventScroll: true });
    if (shown?.run === viewer?.run) return;
    // A new run of the same recording waits for the next refresh while a form there is in use.
    const inUse = isBegun(part("viewer")) || part("viewer").querySelector("form:focus-within");
    if (inUse && shown?.recording === viewer?.recording) return;
    shown?.controller.abort();
    shown = viewer && { ...viewer, controller: new AbortController() };
    if (!viewer) return;

    const fragment = document.createElement("div");
    fragment.dataset.fragment = viewer.url;
    part("viewer").replaceChildren(fragment);
    activate(part("viewer"), shown.controller.signal);
  }

  function moveCursor(chart, x, indication = null) {
    chart.moveCursor(x);
    chart.reveal(x);
    // Of a recording's segments, the one that covers this place is sorted last, and so wins.
    const stretches = chart.data.stretches.toSorted(
      (a, b) => within(x, a.extent) - within(x, b.extent),
    );
    const at = Object.fromEntries(stretches.map((each) => [each.recording, toOwn(each, x)]));
    setCursor(at, indication);
  }

  /** Keep the cursor on what the open viewer shows, when that has been aligned elsewhere. */
  function followAlignment() {
    const cursor = currentCursor();
    const at = cursor.at[shown?.recording];
    for (const chart of charts.values()) {
      const places = (chart.data?.stretches ?? [])
        .filter(({ recording }) => recording === shown?.recording)
        .map((stretch) => [toChart(stretch, at), stretch.extent]);
      if (places.some(([x]) => Math.abs(x - chart.position) < 1e-6)) continue;
      const [x] = places.find(([x, extent]) => within(x, extent)) ?? [];
      if (x !== undefined) moveCursor(chart, x, cursor.indication);
    }
  }

  function announce(chart, x, recordings) {
    const here = (id) =>
      chart.data.stretches.some((s) => s.recording === id && within(x, s.extent));
    const candidates = viewers.filter(({ recording }) => recordings.includes(recording));
    const covering = candidates.filter(({ recording }) => here(recording));
    const viewer = covering.find(({ run }) => run === shown?.run) ?? covering[0] ?? candidates[0];
    if (viewer) open(viewer);
    announceCursor();
  }

  function onPick(chart, x, track) {
    const bands = track ? chart.data.bands.filter(({ extent }) => within(x, extent)) : [];
    const band = bands.find(({ recording }) => track.recordings.includes(recording)) ?? bands[0];
    pendingChoice = null;
    // A viewer jumps to an indication's peak, so a click names the indication to the findings only.
    moveCursor(chart, x);
    announce(chart, x, track?.recordings ?? []);
    if (band) document.dispatchEvent(new CustomEvent("seamline:band", { detail: band.id }));
  }

  function choose({ indication }) {
    pendingChoice = { indication };
    for (const chart of charts.values()) {
      const band = chart.data?.bands.find(({ id }) => id === indication);
      if (!band) continue;
      pendingChoice = null;
      const middle = (band.extent[0] + band.extent[1]) / 2;
      moveCursor(chart, middle, indication);
      announce(chart, middle, [band.recording]);
    }
  }

  document.addEventListener("seamline:changed", refresh);
  document.addEventListener("seamline:choose", ({ detail }) => choose(detail));
  document.addEventListener("seamline:seek", ({ detail }) => {
    pendingChoice = null;
    for (const chart of charts.values()) {
      const stretch = chart.data?.stretches.find(({ recording }) => recording === detail.recording);
      if (stretch) moveCursor(chart, toChart(stretch, detail.at));
    }
  });
  refresh();
}
