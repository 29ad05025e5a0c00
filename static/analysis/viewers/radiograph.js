// The radiograph viewer. Points are [x, y] in the film's pixels, with the seam along x.

import { announceChange } from "../../seamline/fragments.js";
import { clamp, Controller, quantity } from "./controller.js";
import { Film } from "./film.js";
import * as overlay from "./film-overlay.js";
import { ReviewList } from "./review-list.js";
import { gestures } from "./gestures.js";
import { Camera, Plot } from "./plot.js";

const ZOOM_STEP = 1.5;
const MAX_SCREEN_PX_A_PIXEL = 32;
// A drag so long moves the level by one window width, or doubles that width.
const [LEVEL_DRAG_PX, WIDTH_DRAG_PX] = [300, 150];
const PROMPTS = {
  pan: "",
  window: "",
  ruler: "Drag between two points, or click each.",
  scale: "Click two points whose distance you know, such as two lead markers.",
  mark: "Drag a box round the indication, or click two of its corners.",
  choose: "Drag a box over the unreviewed indications to choose, or click two of its corners.",
  resize: "Choose an indication, then drag a box over its full extent. Several are merged.",
};
const BOX_TOOLS = ["mark", "choose", "resize"];
const MAX_OPENING_ZOOM = 4; // Times the whole film. The seam around an indication stays in view.

export function mount(root, signal) {
  new RadiographViewer(root, signal).loadLayout();
}

class RadiographViewer {
  points = []; // Of the ruler, the scale or the mark being drawn.
  inverted = false;
  overlaid = true;

  constructor(root, signal) {
    this.root = root;
    this.controller = new Controller(root, signal, () => this.draw());
    this.controls = this.controller.controls;
    this.plot = new Plot(root.querySelector("canvas"), { left: 0, right: 0, top: 22, bottom: 0 });
    this.camera = new Camera(this.plot);
    this.forms = [...root.querySelectorAll("form[data-form]")];
    this.list = new ReviewList(root.querySelector("[data-review-list]"), this.controller, {
      open: (id) => this.openAndSeek(id),
      onRun: () => this.loadLayout(),
    });
    this.controller.on(document, "seamline:changed", () => this.loadLayout());
  }

  loadLayout() {
    this.controller.loadLayout(this.root.dataset.filmUrl, {}, (layout) => {
      this.layout = layout;
      if (!this.film) this.start();
    });
  }

  start() {
    const { controller, controls } = this;
    const { size, greys, window } = this.layout;
    const fetchTile = (query) => controller.fetch(this.root.dataset.tileUrl, query, "arrayBuffer");
    this.film = new Film(this.layout, fetchTile, () => controller.redraw());
    this.cross = size.map((side) => side / 2);
    const [black, white] = [Math.min(greys[0], window[0]), Math.max(greys[1], window[1])];
    Object.assign(controls.level, { min: Math.floor(black), max: Math.ceil(white) });
    controls.width.max = Math.log2(2 * (white - black));
    this.fitWindow(window);
    this.setTool("pan");
    this.bindControls();
    this.bindPointers();
    controller.followCursor((place) => this.follow(place));
  }

  follow({ at, indication }) {
    const mark = this.controller.markOf(indication);
    if (mark) {
      this.open(mark);
      this.list.choose([mark.id]);
    } else {
      if (indication) this.list.choose([]); // Another recording's is chosen now.
      if (at != null) this.moveCross([at, this.cross[1]]);
    }
  }

  openAndSeek(id) {
    const mark = this.controller.markOf(id);
    if (!mark) return;
    this.open(mark);
    this.controller.seek(this.cross[0], id);
  }

  /** Bring a mark to the middle, large enough to judge. */
  open(mark) {
    const { size } = this.layout;
    const [from, to] = overlay.cornersOf(mark, size);
    this.cross = from.map((value, axis) => (value + to[axis]) / 2);
    this.hovered = null;
    this.crossHidden = true; // It would lie on the very thing to be judged.
    this.camera.centre = [...this.cross];
    this.camera.magnification = Math.min(size[0] / (4 * (mark.end - mark.start)), MAX_OPENING_ZOOM);
    this.controller.redraw();
  }

  onFilm(point) {
    return point.map((value, axis) => clamp(value, 0, this.layout.size[axis] - 0.001));
  }

  moveCross(point) {
    this.cross = this.onFilm(point);
    this.hovered = null;
    this.crossHidden = false;
    this.camera.reveal(this.cross);
  }

  setWindow(level, width) {
    const { controls } = this;
    this.level = clamp(level, Number(controls.level.min), Number(controls.level.max));
    this.width = clamp(width, 1, 2 ** controls.width.max);
    Object.assign(controls.level, { value: this.level, ariaValueText: quantity(this.level, 0) });
    Object.assign(controls.width, {
      value: Math.log2(this.width),
      ariaValueText: quantity(this.width, 0),
    });
    this.controller.redraw();
  }

  fitWindow(range) {
    if (range) this.setWindow((range[0] + range[1]) / 2, range[1] - range[0]);
  }

  setTool(tool) {
    const buttons = [...this.root.querySelectorAll("button[data-tool]")];
    if (!buttons.some((button) => button.dataset.tool === tool)) return; // Not in this user's role.
    for (const button of buttons) button.ariaPressed = String(button.dataset.tool === tool);
    this.tool = this.root.dataset.tool = tool;
    this.setPoints([]);
  }

  /** With two points, the tool's form opens. */
  setPoints(points) {
    this.points = points;
    this.dragging = false;
    const complete = points.length === 2;
    if (complete && this.tool === "choose") return this.chooseWithin(points);
    if (this.forms.some((form) => form.contains(document.activeElement))) this.plot.canvas.focus();
    for (const form of this.forms) {
      form.hidden = !complete || form.dataset.form !== this.tool;
      if (!form.hidden) form.querySelector("select, input:not([type=hidden])").focus();
    }
    this.controller.say(complete ? "" : PROMPTS[this.tool]);
    this.controller.redraw();
  }

  /** What has been reviewed is left alone, so that a sweep cannot undo a decision. */
  chooseWithin(points) {
    const marks = overlay.marksIn(this.plot, this.layout, points);
    this.list.choose(marks.filter(({ state }) => state === "unreviewed").map(({ id }) => id));
    this.setPoints([]);
  }

  /** A click or Enter: set a tool's point, or choose the outline there. */
  addPoint(point) {
    this.crossHidden = false;
    if (PROMPTS[this.tool]) {
      return this.setPoints(this.points.length === 1 ? [this.points[0], point] : [point]);
    }
    const [mark] = this.overlaid ? overlay.marksIn(this.plot, this.layout, [point, point]) : [];
    this.controller.seek(point[0], mark?.id);
    if (!mark) return;
    this.crossHidden = true;
    this.list.pick(mark.id);
  }

  async submit(form) {
    const body = new FormData(form);
    ["x0", "y0", "x1", "y1"].forEach((name, index) =>
      body.set(name, this.points.flat()[index].toFixed(2)),
    );
    if (body.has("chosen")) body.set("chosen", this.list.asSeen);
    const answer = await this.controller.save(form, form.action, body);
    if (answer.errors) return this.controller.say(answer.errors.join(" "), "error");
    form.reset();
    this.setTool({ mark: "mark", scale: "ruler", resize: "pan" }[this.tool]);
    this.plot.canvas.focus();
    this.controller.say(answer.saved, "success");
    announceChange(this.root);
  }

  bindControls() {
    const { controller, controls, camera } = this;
    controller.on(controls.level, "input", () =>
      this.setWindow(controls.level.valueAsNumber, this.width),
    );
    controller.on(controls.width, "input", () =>
      this.setWindow(this.level, 2 ** controls.width.valueAsNumber),
    );
    for (const button of this.root.querySelectorAll("button[data-tool]")) {
      controller.on(button, "click", () => {
        this.setTool(button.dataset.tool);
        this.plot.canvas.focus();
      });
    }
    for (const form of this.forms) {
      controller.on(form, "submit", (event) => {
        event.preventDefault();
        this.submit(form);
      });
    }
    const toggle = (name) => () => {
      this[name] = !this[name];
      this.root.querySelector(`[data-action=${name}]`).ariaPressed = String(this[name]);
    };
    const actions = {
      zoomIn: () => camera.zoom(ZOOM_STEP, this.cross),
      zoomOut: () => camera.zoom(1 / ZOOM_STEP, this.cross),
      actual: () => camera.zoom(camera.unit / devicePixelRatio, this.cross),
      fit: () => (camera.magnification = 1),
      auto: () => this.fitWindow(this.film.rangeInView(this.plot)),
      reset: () => this.fitWindow(this.layout.window),
      inverted: toggle("inverted"),
      overlaid: toggle("overlaid"),
      cancel: () => this.setPoints([]),
      chooseUnreviewed: () => this.list.chooseUnreviewed(),
    };
    const nudge =
      (...way) =>
      (count) => {
        const step = count * Math.max(Math.round(3 * camera.unit), 1);
        this.moveCross(this.cross.map((value, axis) => value + way[axis] * step));
        if (way[0]) controller.seek(this.cross[0]);
      };
    const tools = {
      h: "pan",
      w: "window",
      r: "ruler",
      s: "scale",
      m: "mark",
      x: "choose",
      e: "resize",
    };
    controller.bind(actions, {
      ...this.list.keys,
      ...Object.fromEntries(
        Object.entries(tools).map(([key, tool]) => [key, () => this.setTool(tool)]),
      ),
      ArrowLeft: nudge(-1, 0),
      ArrowRight: nudge(1, 0),
      ArrowUp: nudge(0, -1),
      ArrowDown: nudge(0, 1),
      Enter: () => this.addPoint(this.cross),
      Escape: actions.cancel,
      "+": actions.zoomIn,
      "=": actions.zoomIn,
      "-": actions.zoomOut,
      0: actions.fit,
      1: actions.actual,
      a: actions.auto,
      i: actions.inverted,
      o: actions.overlaid,
    });
  }

  bindPointers() {
    const { plot, camera, controller } = this;
    const pointAt = (pixel) => this.onFilm(plot.toValue(pixel));
    const handlers = {
      hover: (pixel) => (this.hovered = pixel && pointAt(pixel)),
      tap: (pixel) => this.addPoint((this.cross = pointAt(pixel))),
      drag: (pixel, [right, down], start) => {
        if (this.tool === "pan") return camera.pan([right, down]);
        if (this.tool === "window") {
          return this.setWindow(
            this.level + (down * this.width) / LEVEL_DRAG_PX,
            this.width * 2 ** (right / WIDTH_DRAG_PX),
          );
        }
        this.points = [pointAt(start), (this.cross = this.hovered = pointAt(pixel))];
        this.dragging = true;
      },
      drop: () => this.dragging && this.setPoints(this.points),
      pan: (step) => camera.pan(step),
      zoom: (factor, pixel) => camera.zoom(factor, plot.toValue(pixel)),
      fit: () => PROMPTS[this.tool] || (camera.magnification = 1),
    };
    gestures(plot.canvas, handlers, () => controller.redraw(), controller.signal);
  }

  /** A length in millimetres if the film has a scale. One that is estimated is no ruler. */
  length(pixels) {
    const { pixelMm } = this.layout;
    return pixelMm ? quantity(pixels * pixelMm, 2, "mm") : quantity(pixels, 0, "px");
  }

  draw() {
    const { plot, film, layout } = this;
    if (!film || !plot.begin()) return;
    this.camera.frame(
      layout.size.map((side) => [0, side]),
      1 / MAX_SCREEN_PX_A_PIXEL,
    );
    film.setWindow(this.level, this.width, this.inverted);
    const point = this.hovered ?? this.cross;
    const ends = this.points.length === 1 ? [this.points[0], point] : this.points;
    const asBox = BOX_TOOLS.includes(this.tool);
    const measured = ends.length ? this.measure(ends, asBox) : "–";
    plot.inside("#10161b", () => {
      film.draw(plot);
      if (this.overlaid) overlay.drawMarks(plot, layout, this.list.chosen);
      if (ends.length) overlay.drawMeasure(plot, ends, measured, { asBox });
      if (this.overlaid && !this.crossHidden) {
        plot.cross(this.cross, overlay.DRAWING, { width: 2, halo: overlay.HALO });
      }
    });

    const { alignment, pixelMm } = layout;
    const unit = !alignment ? "px" : alignment.estimated ? "mm, estimated" : "mm";
    overlay.drawScale(
      plot,
      plot.x.map((x) => this.onSeam(x)),
      unit,
    );
    const grey = film.greyAt(point);
    this.controller.show({
      placeLabel: alignment
        ? `On the seam${alignment.estimated ? ", estimated" : ""}`
        : "From the left edge",
      place: quantity(this.onSeam(point[0]), alignment ? 1 : 0, alignment ? "mm" : "px"),
      grey: `${film.level && grey != null ? "≈ " : ""}${quantity(grey, 0)}`,
      measured,
      level: quantity(this.level, 0),
      width: quantity(this.width, 0),
      zoom: quantity((100 * devicePixelRatio) / this.camera.unit, 0, "%"),
      scale: pixelMm ? `${Number(pixelMm.toPrecision(4))} mm/px` : "Not to scale",
    });
  }

  measure([from, to], asBox) {
    const sides = [0, 1].map((axis) => Math.abs(to[axis] - from[axis]));
    if (!asBox) return this.length(Math.hypot(...sides));
    return `${this.length(sides[0]).split(" ")[0]} × ${this.length(sides[1])}`;
  }

  onSeam(x) {
    const { origin = 0, start_mm: start = 0, mm_per_unit: step = 1 } = this.layout.alignment ?? {};
    return start + (x - origin) * step;
  }
}
