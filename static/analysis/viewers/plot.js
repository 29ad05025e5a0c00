// A canvas with two linear axes, sharp on any screen, and the strokes that the viewers draw on it.

export const COLOURS = {
  ink: "#1b2630",
  muted: "#56646f",
  line: "#c3ccd3",
  noData: "#e1e6ea",
  cursor: "#17607d",
  unreviewed: "#855200",
  confirmed: "#a8261e",
  dismissed: "#56646f",
  geometry: "#56646f80",
  reference: "#b0228c",
  draft: "#1b2630",
};
const FONT = "11px system-ui, sans-serif";

/** Round values between two ends, about `count` of them. */
export function ticks(from, to, count) {
  const [low, high] = [Math.min(from, to), Math.max(from, to)];
  const rough = (high - low) / Math.max(count, 1);
  if (!(rough > 0)) return [];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough * 0.999);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

export const tickText = (value) => String(value).replace("-", "−");

export class Plot {
  x = [0, 1]; // The values at the frame's left and right,
  y = [0, 1]; // and at its top and bottom.

  constructor(canvas, margins = {}) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d");
    this.margins = { left: 40, right: 10, top: 20, bottom: 18, ...margins };
  }

  /** Clear the canvas and measure its frame. False while it has no room to draw in. */
  begin() {
    const { canvas, context, margins } = this;
    const ratio = devicePixelRatio;
    const size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * ratio));
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
    context.font = FONT;
    this.left = margins.left;
    this.top = margins.top;
    this.width = canvas.clientWidth - margins.left - margins.right;
    this.height = canvas.clientHeight - margins.top - margins.bottom;
    return this.width > 10 && this.height > 10;
  }

  toPixel([x, y]) {
    return [
      this.left + ((x - this.x[0]) / (this.x[1] - this.x[0])) * this.width,
      this.top + ((y - this.y[0]) / (this.y[1] - this.y[0])) * this.height,
    ];
  }

  toValue([left, top]) {
    return [
      this.x[0] + ((left - this.left) / this.width) * (this.x[1] - this.x[0]),
      this.y[0] + ((top - this.top) / this.height) * (this.y[1] - this.y[0]),
    ];
  }

  /** Run `draw` clipped to the frame, over a background. */
  inside(background, draw) {
    const { context } = this;
    context.save();
    context.beginPath();
    context.rect(this.left, this.top, this.width, this.height);
    context.clip();
    context.fillStyle = background;
    context.fill();
    draw();
    context.restore();
  }

  /** Stretch packed RGBA pixels over the frame, or over its width between two values of y. */
  image(pixels, width, height, rows = this.y) {
    const [top, bottom] = rows.map((y) => this.toPixel([0, y])[1]);
    const offscreen = (this.offscreen ??= document.createElement("canvas"));
    if (offscreen.width !== width || offscreen.height !== height)
      [offscreen.width, offscreen.height] = [width, height];
    const data = new ImageData(new Uint8ClampedArray(pixels.buffer), width, height);
    offscreen.getContext("2d").putImageData(data, 0, 0);
    this.context.drawImage(offscreen, this.left, top, this.width, bottom - top);
  }

  /** Stroke through points given as values. A halo keeps the line visible on any image. */
  line(points, colour, { width = 1, dash = [], halo } = {}) {
    const { context } = this;
    context.beginPath();
    for (const point of points) context.lineTo(...this.toPixel(point));
    context.setLineDash(dash);
    context.lineJoin = "round";
    for (const [strokeStyle, lineWidth] of [
      [halo, width + 2],
      [colour, width],
    ]) {
      if (strokeStyle) Object.assign(context, { strokeStyle, lineWidth }).stroke();
    }
    context.setLineDash([]);
  }

  vertical(x, colour, options) {
    this.line(
      this.y.map((y) => [x, y]),
      colour,
      options,
    );
  }

  horizontal(y, colour, options) {
    this.line(
      this.x.map((x) => [x, y]),
      colour,
      options,
    );
  }

  box([x0, y0], [x1, y1], colour, options) {
    this.line(
      [
        [x0, y0],
        [x1, y0],
        [x1, y1],
        [x0, y1],
        [x0, y0],
      ],
      colour,
      options,
    );
  }

  /** Four strokes round a point, which leave the point itself in view. */
  cross(point, colour, options) {
    const [left, top] = this.toPixel(point);
    for (const [dx, dy] of [
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ]) {
      const ends = [8, 14].map((reach) => this.toValue([left + dx * reach, top + dy * reach]));
      this.line(ends, colour, options);
    }
  }

  /** Write at a pixel, on a background if one is given. Returns the width. */
  text(text, [left, top], { colour = COLOURS.muted, align = "left", fill, bold } = {}) {
    const context = Object.assign(this.context, {
      font: `${bold ? 600 : 400} ${FONT}`,
      textAlign: align,
      textBaseline: "middle",
    });
    const { width, actualBoundingBoxLeft: lead } = context.measureText(text);
    if (fill) {
      context.fillStyle = fill;
      context.fillRect(left - lead - 3, top - 7.5, width + 5, 14);
    }
    context.fillStyle = colour;
    context.fillText(text, left, top);
    return width;
  }

  /** Like `text`, but moved sideways where the frame would cut it off. */
  label(text, [left, top], style = {}) {
    this.context.font = `${style.bold ? 600 : 400} ${FONT}`;
    const { width } = this.context.measureText(text);
    const start = left - width * ({ center: 0.5, right: 1 }[style.align] ?? 0);
    const inFrame = Math.max(Math.min(start, this.left + this.width - width - 3), this.left + 3);
    this.text(text, [inFrame, top], { ...style, align: "left" });
  }

  /** The frame, its title, and its ticks, which `yTicks` can give as [value, text]. */
  axes({ title, caption, yTicks, xTicks = true }) {
    const { context, left, top, width, height } = this;
    Object.assign(context, { strokeStyle: COLOURS.line, lineWidth: 1 });
    context.strokeRect(left - 0.5, top - 0.5, width + 1, height + 1);
    for (const x of xTicks ? ticks(...this.x, width / 55) : []) {
      const [at] = this.toPixel([x, 0]);
      this.text(tickText(x), [at, top + height + 11], { align: "center" });
      context.fillRect(at - 0.5, top + height, 1, 3);
    }
    for (const [y, text] of yTicks ?? ticks(...this.y, height / 18).map((y) => [y, tickText(y)])) {
      const [, at] = this.toPixel([0, y]);
      if (at < top - 1 || at > top + height + 1) continue;
      this.text(text, [left - 6, at], { align: "right" });
      context.fillRect(left - 3, at - 0.5, 3, 1);
    }
    const used = this.text(title, [left, top - 9], { colour: COLOURS.ink, bold: true });
    this.text(caption, [left + used + 8, top - 9]);
  }
}

/** Which part of a plane is in view, at one scale for both axes. It starts on the whole. */
export class Camera {
  magnification = 1;
  centre = null;

  constructor(plot) {
    this.plot = plot;
  }

  /** Set the plot's axes. `bounds` is [[left, right], [top, bottom]]; `finest` is in units a pixel. */
  frame(bounds, finest) {
    const sides = [this.plot.width, this.plot.height];
    this.fitted = Math.max(...bounds.map(([low, high], axis) => (high - low) / sides[axis]));
    this.maxMagnification = Math.max(this.fitted / finest, 1);
    this.magnification = Math.min(Math.max(this.magnification, 1), this.maxMagnification);
    this.centre = bounds.map(([low, high], axis) => {
      const half = Math.min((sides[axis] * this.unit) / 2, (high - low) / 2);
      return Math.min(Math.max(this.centre?.[axis] ?? 0, low + half), high - half);
    });
    [this.plot.x, this.plot.y] = this.centre.map((middle, axis) =>
      [-0.5, 0.5].map((share) => middle + share * sides[axis] * this.unit),
    );
  }

  get unit() {
    return this.fitted / this.magnification;
  }

  pan(step) {
    this.centre &&= this.centre.map((middle, axis) => middle - step[axis] * this.unit);
  }

  /** Magnify about a point, given as a value, which stays where it is. */
  zoom(factor, about) {
    if (!this.centre) return;
    const before = this.magnification;
    this.magnification = Math.min(Math.max(before * factor, 1), this.maxMagnification);
    const shrink = before / this.magnification;
    this.centre = this.centre.map((middle, axis) => about[axis] + (middle - about[axis]) * shrink);
  }

  /** Move only if the point is out of view. */
  reveal(point) {
    this.centre &&= [this.plot.x, this.plot.y].map(([low, high], axis) =>
      point[axis] < low || point[axis] > high ? point[axis] : this.centre[axis],
    );
  }
}
