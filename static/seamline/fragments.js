// Loads fragments of server-rendered HTML and starts their scripts, by their data- attributes:
//
//   data-fragment="URL"   is filled with the HTML at URL. Forms inside it post in the background,
//                         and the answer (or what it redirects to) takes their place.
//   data-poll="MS"        inside a fragment: load that fragment again after so long.
//   data-refresh          on a fragment: load it again whenever the record has changed.
//   data-reveal="URL"     on a <details>: gets that fragment when it is first opened.
//   data-key="NAME"       on a <details>: tells it from others with the same summary, and keeps
//                         it open even when its own form has been saved.
//   data-module="URL"     is handed to that module's mount(element, signal). The signal aborts
//                         when the element is replaced, so pass it to addEventListener.
//   data-figure           holds a json_script of a Plotly figure, and is drawn.
//
// Loading a fragment again keeps all that its user has entered: see swap.js.

import { entriesOf, swap } from "./swap.js";

const RETRY_MS = 5000;
const lifetimes = new WeakMap(); // For each fragment, what ends the scripts of its content.

/** fetch() with the CSRF token. A lost session leads to the sign-in page. */
export async function request(url, options = {}) {
  const token = document.querySelector('meta[name="csrf-token"]').content;
  const response = await fetch(url, {
    ...options,
    headers: { "X-CSRFToken": token, "X-Requested-With": "fetch", ...options.headers },
  });
  if (response.redirected && new URL(response.url).pathname === "/login/") location.reload();
  return response;
}

/** Tell the rest of the page that a record has changed. */
export function announceChange(source = document) {
  source.dispatchEvent(new CustomEvent("seamline:changed", { bubbles: true }));
}

/** Start what is in `root`, but for the fragments within it, which start their own content. */
export function activate(root, signal = new AbortController().signal) {
  const owner = root.closest("[data-fragment]");
  const own = (selector) =>
    [...root.querySelectorAll(selector)].filter(
      ({ parentElement }) => parentElement.closest("[data-fragment]") === owner,
    );
  for (const element of own("[data-fragment]")) start(element, signal);
  for (const details of own("[data-reveal]")) {
    const reveal = () => {
      if (!details.open || details.querySelector("[data-fragment]")) return;
      const element = details.appendChild(document.createElement("div"));
      element.dataset.fragment = details.dataset.reveal;
      start(element, signal);
    };
    details.addEventListener("toggle", reveal, { signal });
  }
  for (const element of own("[data-module]")) {
    import(element.dataset.module).then(({ mount }) => signal.aborted || mount(element, signal));
  }
  for (const element of own("[data-figure]")) {
    const figure = JSON.parse(element.querySelector("script").textContent);
    import("../inspections/charts/plots.js").then(({ draw }) => draw(element, figure));
  }
}

/** Fill a fragment from its URL or, with `sent`, from the answer to one of its forms. */
export async function load(element, sent) {
  const requestId = (element.requestId = Symbol());
  let response, html;
  try {
    const options = sent && { method: "POST", body: sent.body };
    response = await request(sent?.url ?? element.dataset.fragment, options);
    html = await response.text();
  } catch {
    response = new Response(null, { status: 503 });
  }
  if (element.requestId !== requestId) return response; // A later request has replaced this one.
  element.requestId = null;
  if (!element.isConnected) return response;

  element.querySelector(":scope > [data-failure]")?.remove();
  if (!html || /^\s*<!doctype/i.test(html)) {
    if (response.ok) element.replaceChildren();
    else showFailure(element, html);
    if (response.status >= 500 && !sent) setTimeout(() => reload(element), RETRY_MS);
    return response;
  }
  lifetimes.get(element)?.abort();
  const lifetime = new AbortController();
  lifetimes.set(element, lifetime);
  swap(element, html, sent && { ...sent, saved: response.redirected });
  activate(element, lifetime.signal);
  element.dispatchEvent(new CustomEvent("seamline:loaded", { bubbles: true }));

  const poll = element.querySelector("[data-poll]");
  if (poll) {
    const tick = () => element.requestId || document.hidden || reload(element); // One at a time.
    const timer = setInterval(tick, Number(poll.dataset.poll));
    lifetime.signal.addEventListener("abort", () => clearInterval(timer));
  }
  return response;
}

/** Load again: at once, or else when the form that is on its way has been answered. */
export function reload(element) {
  if (element.posting) element.posting.then(() => reload(element));
  else if (element.isConnected) load(element);
}

function showFailure(element, html) {
  const page = new DOMParser().parseFromString(html ?? "", "text/html");
  const notice = Object.assign(document.createElement("p"), {
    className: "notice error",
    role: "alert",
    textContent: page.querySelector("main p")?.textContent ?? "The server does not answer.",
  });
  notice.dataset.failure = "";
  element.prepend(notice);
}

/** `signal` ends what holds the fragment. One that outlives a refresh of that is started again. */
function start(element, signal) {
  signal.addEventListener("abort", () => lifetimes.get(element)?.abort());
  element.addEventListener("submit", (event) => post(element, event), { signal });
  if ("refresh" in element.dataset) {
    const refresh = (event) => event.target !== element && reload(element);
    document.addEventListener("seamline:changed", refresh, { signal });
  }
  if (!element.requestId) load(element);
}

async function post(element, event) {
  const { target: form, submitter } = event;
  // By its attribute, since a field named "method" hides the form's own property.
  if (form.closest("[data-fragment]") !== element || form.getAttribute("method") !== "post") return;
  if (event.defaultPrevented || "navigate" in form.dataset) return;
  event.preventDefault();
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const unanswered = (element.unanswered ??= new Set());
  if (unanswered.has(url)) return; // A double click.
  const sent = { url, form, body: new FormData(form, submitter), entries: entriesOf(form) };
  unanswered.add(url);
  // It waits for the forms before it, and stays unsent if its answer would hide their refusal.
  let mayGo = true;
  while (mayGo && element.posting) mayGo = (await element.posting).redirected;
  if (mayGo) await send(element, sent);
  unanswered.delete(url);
}

async function send(element, sent) {
  element.ariaBusy = true;
  element.posting = load(element, sent).finally(() => (element.posting = element.ariaBusy = null));
  if ((await element.posting).redirected) announceChange(element.isConnected ? element : document);
}
