// The scan viewer: one position of one group, with a cursor that all its panels share.

import { gestures } from "./gestures.js";
import { ReviewList } from "./review-list.js";
import { colouring, Group, unpack } from "./scan-group.js";
import { Overview, travelled } from "./scan-overview.js";
import { readout } from "./scan-readout.js";
import { Section } from "./scan-section.js";
import { Sizing } from "./scan-sizing.js";
import { TofdTools } from "./scan-tofd.js";
import { AScan, Span } from "./scan-traces.js";
import { clamp, quantity, Controller } from "./controller.js";

const CACHED_VALUES = 8e6;
const ZOOM_STEP = 1.5;
const REFERENCE_PERCENT = 80; // The screen height to which a reference echo is usually set.
const PALETTE_KEY = "seamline:palette";

export function mount(root, signal) {
  new ScanViewer(root, signal).start();
}

class ScanViewer {
  // `reference` is a second cursor, to measure from. `draft` is what a sizing form holds.
  state = { group: null, position: 0, beam: 0, sample: 0, image: null, gain: 0 };
  wanted = 0; // The position asked for. `state` keeps the one on screen until that has arrived.
  wantedGroup = 0;
  images = new Map();

  constructor(root, signal) {
    this.root = root;
    this.controller = new Controller(root, signal, () => this.draw());
    this.controls = this.controller.controls;
    const canvases = (name) => [...root.querySelectorAll(`[data-canvas=${name}]`)];
    this.section = new Section(canvases("section")[0]);
    this.ascan = new AScan(canvases("ascan")[0]);
    this.travel = new Span();
    this.overviews = canvases("view").map((canvas) => new Overview(canvas, this.travel));
    this.sizing = new Sizing(this);
    this.tofd = new TofdTools(this.controller, this.state, () => {
      this.images = new Map();
      this.loadViews(this.state.group);
      this.move(this.wanted, { quietly: true, cursor: () => ({}) });
    });
    const reload = () => this.loadGroup(this.wantedGroup);
    this.list = new ReviewList(root.querySelector("[data-review-list]"), this.controller, {
      open: (id) => this.open(this.controller.markOf(id)),
      onRun: reload,
    });
    this.controller.on(document, "seamline:changed", reload);
  }

  async start() {
    const { controller, controls } = this;
    const remembered = localStorage.getItem(PALETTE_KEY);
    if (remembered in controller.initial.palettes) controls.palette.value = remembered;
    this.setGain(0);
    await this.whenShown(0);
    this.bindControls();
    this.bindPointers();
    controller.followCursor((place) => this.follow(place));
  }

  /** Resolves once a group is on screen, and never if a later call has taken this one's place. */
  whenShown(index) {
    return new Promise((resolve) => {
      this.onShown = resolve;
      if (index === this.wantedGroup && index === this.state.group?.index) resolve();
      else this.loadGroup(index);
    });
  }

  /** Load a group, or the same one again with its present alignment and indications. */
  loadGroup(index) {
    this.wantedGroup = index;
    const show = (layout) => this.showGroup(index, layout);
    this.controller.loadLayout(this.root.dataset.groupUrl, { group: index }, show);
  }

  showGroup(index, layout) {
    const [before, group] = [this.state.group, new Group(index, layout)];
    this.state.group = group;
    this.tofd.show();
    if (before?.index !== index) {
      this.sizing.close();
      this.state.reference = null;
      this.images = new Map();
      this.section.camera.magnification = 1;
      Object.assign(this.state, { position: 0, beam: group.beams >> 1, sample: 0, image: null });
    }
    if (before?.index !== index || before.run !== group.run) this.loadViews(group);
    const { position } = this.controls;
    this.controls.group.value = index;
    position.max = group.positions - 1;
    position.dir = group.shownAt(0) > group.shownAt(group.positions - 1) ? "rtl" : "ltr";
    position.parentElement.hidden = group.positions === 1 && !group.tofd;
    this.section.plot.canvas.parentElement.hidden = group.tofd;
    this.root.classList.toggle("tofd", group.tofd);
    this.controller.out.waiting.hidden = group.views.length > 0;
    this.onShown();
  }

  percentAt({ beam, sample }) {
    return this.state.image?.[beam * this.state.group.samples + sample];
  }

  toggleReference() {
    const { state } = this;
    const { position, beam, sample } = state;
    const percent = this.percentAt(state);
    state.reference = state.reference ? null : { position, beam, sample, percent };
  }

  loadViews(group) {
    this.overviews.forEach(async (overview, index) => {
      const view = (overview.view = group.views[index]);
      overview.plot.canvas.parentElement.hidden = !view;
      if (!view) return;
      overview.plot.canvas.ariaLabel = `${view.title} along the probe's travel`;
      const query = { group: group.index, view: view.name, treatment: group.treatment };
      const buffer = await this.controller.fetch(
        this.root.dataset.overviewUrl,
        query,
        "arrayBuffer",
      );
      if (query.treatment !== this.state.group.treatment) return;
      view.percent = buffer && unpack(buffer);
      this.controller.redraw();
    });
  }

  /** Go to the weld page's cursor. */
  follow({ at, indication }) {
    const mark = this.controller.markOf(indication);
    if (indication && !this.list.chosen.has(indication)) this.list.choose(mark ? [mark.id] : []);
    if (mark) this.open(mark, { quietly: true });
    else this.goAlong(at, this.wantedGroup);
  }

  /** Go to a place in the recording's own axis. A group that has no such place stays where it is. */
  async goAlong(at, index) {
    await this.whenShown(index);
    const { group, image } = this.state;
    if (at != null && group.travel.own) this.move(group.positionAt(at, "own"), { quietly: true });
    else this.move(image ? this.wanted : 0, { quietly: true });
  }

  async open(mark, { quietly = false } = {}) {
    if (!mark) return;
    if (mark.position == null) return this.goAlong((mark.start + mark.end) / 2, this.wantedGroup);
    this.root.ariaBusy = true; // Until its image has come, another echo is on screen.
    await this.whenShown(mark.group);
    this.move(mark.position, { quietly: true, cursor: () => this.state.group.displayed(mark) });
    if (!quietly) this.controller.seek(this.state.group.ownAt(mark.position), mark.id);
  }

  /** `cursor(image)` may give the beam and sample to go to, once the image has come. */
  move(position, { quietly = false, cursor = null } = {}) {
    const { group } = this.state;
    this.wanted = this.controls.position.value = clamp(
      Math.round(position),
      0,
      group.positions - 1,
    );
    this.wantedCursor = cursor;
    const [low, high] = travelled(group);
    this.travel.reveal((group.shownAt(this.wanted) - low) / (high - low));
    if (!quietly) this.controller.seek(group.ownAt(this.wanted));
    this.loadWanted();
  }

  /** One request at a time: positions that a drag passed meanwhile are never fetched. */
  async loadWanted() {
    if (this.busy) return;
    const { state, wanted, images } = this;
    const direction = Math.sign(wanted - state.position);
    this.busy = true;
    const image = await this.imageAt(wanted);
    this.busy = false;
    const stale = wanted !== this.wanted || images !== this.images;
    if (image && images === this.images) {
      const peak = this.controls.follow.checked ? state.group.peak(image) : null;
      const cursor = stale ? null : this.wantedCursor?.(image);
      Object.assign(state, { position: wanted, image }, cursor ?? peak);
      if (!stale) this.root.ariaBusy = null;
      if (cursor) this.section.camera.reveal(this.section.cursorPoint(state));
      this.controller.redraw();
    }
    const next = wanted + direction;
    if (stale) this.loadWanted();
    else if (image && next >= 0 && next < state.group.positions) this.imageAt(next);
  }

  imageAt(position) {
    const { images } = this;
    const { group } = this.state;
    if (!images.has(position)) {
      const query = { group: group.index, position, treatment: group.treatment };
      const arrival = this.controller.fetch(this.root.dataset.positionUrl, query, "arrayBuffer");
      images.set(
        position,
        arrival.then((buffer) => (buffer ? unpack(buffer) : void images.delete(position))),
      );
      const full = (images.size - 2) * group.beams * group.samples > CACHED_VALUES;
      if (full) images.delete(images.keys().next().value);
    }
    return images.get(position);
  }

  setCursor({ beam = this.state.beam, sample = this.state.sample }) {
    const { state } = this;
    this.controls.follow.checked = false;
    this.hovered = null;
    state.beam = clamp(beam, 0, state.group.beams - 1);
    state.sample = clamp(sample, 0, state.group.samples - 1);
  }

  setGain(gainDb) {
    const { gain, palette } = this.controls;
    gain.value = gainDb; // The slider rounds it and holds it within its ends.
    const stops = this.controller.initial.palettes[palette.value];
    Object.assign(this.state, {
      gain: gain.valueAsNumber,
      colour: colouring(stops.rectified, gain.valueAsNumber, false),
      signedColour: colouring(stops.signed, gain.valueAsNumber, true),
    });
    gain.ariaValueText = quantity(gain.valueAsNumber, 0, "dB", "exceptZero");
    this.controller.show({ gain: gain.ariaValueText });
    this.controller.redraw();
  }

  bindControls() {
    const { controller, controls, state, section } = this;
    controller.on(controls.position, "input", () => this.move(controls.position.valueAsNumber));
    controller.on(controls.gain, "input", () => this.setGain(controls.gain.valueAsNumber));
    controller.on(controls.follow, "change", () => this.move(this.wanted, { quietly: true }));
    controller.on(controls.palette, "change", () => {
      localStorage.setItem(PALETTE_KEY, controls.palette.value);
      this.setGain(state.gain);
    });
    controller.on(controls.group, "change", () =>
      this.goAlong(state.group.ownAt(state.position), Number(controls.group.value)),
    );

    const zoom = (factor) => () => {
      if (state.group.tofd) this.travel.zoom(factor, this.wanted / state.group.positions);
      else section.camera.zoom(factor, section.cursorPoint(state));
    };
    const actions = {
      zoomIn: zoom(ZOOM_STEP),
      zoomOut: zoom(1 / ZOOM_STEP),
      fit: () => {
        section.camera.magnification = 1;
        for (const span of [this.travel, this.ascan.span]) span.zoom(0, 0);
      },
      ...this.sizing.actions,
      chooseUnreviewed: () => this.list.chooseUnreviewed(),
      referenceCursor: () => this.toggleReference(),
      reference: () => {
        const percent = Math.abs(this.percentAt(state));
        if (percent > 0) this.setGain(20 * Math.log10(REFERENCE_PERCENT / percent));
      },
    };
    const step = (way) => (count) =>
      this.move(this.wanted + way * count * (controls.position.dir === "rtl" ? -1 : 1));
    const nudge = (axis, way) => (count) => {
      // With one beam, up and down are the B-scan's.
      if (axis === "beam" && state.group.beams === 1) return nudge("sample", -way)(count);
      this.setCursor({ [axis]: state[axis] + way * count });
      section.camera.reveal(section.cursorPoint(state));
    };
    controller.bind(actions, {
      ArrowLeft: step(-1),
      ArrowRight: step(1),
      ArrowUp: nudge("beam", 1),
      ArrowDown: nudge("beam", -1),
      ",": nudge("sample", -1),
      "<": nudge("sample", -1),
      ".": nudge("sample", 1),
      ">": nudge("sample", 1),
      "[": () => this.setGain(state.gain - 1),
      "]": () => this.setGain(state.gain + 1),
      "+": actions.zoomIn,
      "=": actions.zoomIn,
      "-": actions.zoomOut,
      0: actions.fit,
      g: actions.reference,
      p: () => controls.follow.click(),
      r: actions.referenceCursor,
      ...this.tofd.keys,
      ...this.list.keys,
      ...this.sizing.keys,
      Escape: () => (this.sizing.form ? this.sizing.close() : (state.reference = null)),
    });
  }

  bindPointers() {
    const { controller, state, section, ascan } = this;
    const bind = ({ plot }, handlers) =>
      gestures(plot.canvas, handlers, () => controller.redraw(), controller.signal);
    const pointing = (panel) => ({
      hover: (pixel) => (this.hovered = pixel && panel.pick(pixel, state)),
      tap: (pixel) => this.setCursor(panel.pick(pixel, state)),
      drag: (pixel) => this.setCursor(panel.pick(pixel, state)),
    });
    const spanning = ({ plot, span }) => ({
      pan: ([by]) => span.pan(by / plot.width),
      zoom: (factor, [left]) => span.zoom(factor, (left - plot.left) / plot.width),
      fit: () => span.zoom(0, 0),
    });
    bind(section, {
      ...pointing(section),
      pan: (step) => section.camera.pan(step),
      zoom: (factor, pixel) => section.camera.zoom(factor, section.plot.toValue(pixel)),
      fit: () => (section.camera.magnification = 1),
    });
    bind(ascan, { ...pointing(ascan), ...spanning(ascan) });
    for (const overview of this.overviews) {
      const go = (pixel) => {
        const { position, sample, onRow } = overview.pick(pixel, state);
        this.setCursor({ sample });
        this.move(position, { cursor: onRow && ((image) => state.group.peak(image, onRow)) });
      };
      let held = {}; // Where the drag began, and the edge of the form's box that lay there.
      const drag = (pixel, _, start) => {
        if (held.start !== start) held = { start, edge: overview.edgeAt(start, state) };
        go(pixel);
        if (!held.edge) return;
        const { along, depth } = overview.placeAt(pixel, state);
        if ("end" in held.edge) this.sizing.setEnd(held.edge.end, along);
        else this.sizing.setTip(held.edge.tip, depth);
      };
      const hover = (pixel) => {
        const edge = pixel && overview.edgeAt(pixel, state);
        overview.plot.canvas.style.cursor = edge ? ("end" in edge ? "ew-resize" : "ns-resize") : "";
      };
      bind(overview, { tap: go, drag, hover, ...spanning(overview) });
    }
  }

  draw() {
    const { state } = this;
    const { group, reference } = state;
    if (!group) return;
    state.chosen = this.list.chosen;
    this.section.draw(state);
    this.ascan.draw(state);
    this.overviews.forEach((overview, index) =>
      overview.draw(state, index === group.views.length - 1),
    );

    const cursor = { ...state, ...this.hovered };
    const texts = readout(group, { ...cursor, percent: this.percentAt(cursor) }, reference);
    this.controls.position.ariaValueText = texts.place;
    this.controls.reference.ariaPressed = Boolean(reference);
    this.controller.out.changes.hidden = !reference;
    this.controller.show(texts);
  }
}
