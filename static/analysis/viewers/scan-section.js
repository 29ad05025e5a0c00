// Draws a scan's beams in true geometry: unfolded, with the weld's outline mirrored in each leg.

import { Camera, COLOURS, Plot, ticks, tickText } from "./plot.js";
import { bisect } from "./scan-group.js";
import { markLabel } from "./controller.js";
import { DRAFT_STROKE, HALO, markStroke } from "./scan-strokes.js";

const MAX_PIXELS = 600_000; // A larger image is painted coarser, so that dragging stays smooth.
const MIN_TICK_GAP_PX = 13;
const NARROW_PX = 330; // Under this, the axis's full name would run into the palette's key.
const LONE_BEAM_PX = 9; // A single beam has no neighbours to give it a width.

export class Section {
  #lookup = {};

  constructor(canvas) {
    this.plot = new Plot(canvas, { left: 34, bottom: 36 });
    this.camera = new Camera(this.plot);
  }

  /** The beam and sample nearest to a pixel. */
  pick(pixel, { group, position }) {
    const [x, z] = this.plot.toValue(pixel);
    const { sin, cos } = group.plane;
    const reach = group.plane.x.map((exit) => x - group.shift(position) - exit);
    const away = reach.map((each, beam) => Math.abs(each * cos[beam] - z * sin[beam]));
    const beam = away.indexOf(Math.min(...away));
    return { beam, sample: group.sampleAt(beam, reach[beam] * sin[beam] + z * cos[beam]) };
  }

  cursorPoint({ group, position, beam, sample }) {
    const [x, z] = group.point(beam, group.path(beam, sample));
    return [x + group.shift(position), z];
  }

  draw(state) {
    const { plot } = this;
    const { group, position, image, beam } = state;
    if (!plot.begin()) return;
    this.camera.frame(bounds(group), group.plane.step / 8);
    const onBeam = (path) => {
      const [x, z] = group.point(beam, path);
      return [x + group.shift(position), z];
    };
    plot.inside(COLOURS.noData, () => {
      if (image) this.#paint(state);
      this.#drawPart(group);
      const ray = [onBeam(0), onBeam(group.path(beam, group.samples))];
      if (group.beams > 1) plot.line(ray, COLOURS.cursor, { dash: [2, 3] });
      for (const mark of group.marks) this.#drawMark(mark, state);
      if (state.draft?.beam != null) this.#drawDraft(state);
      if (state.reference) {
        const point = this.cursorPoint({ ...state.reference, group });
        plot.cross(point, COLOURS.reference, { width: 1.25, halo: HALO });
      }
      plot.cross(this.cursorPoint(state), COLOURS.ink, { width: 1.25, halo: HALO });
    });
    const caption = `${group.thickness ? "Depth, folded at each surface" : "Depth"} (mm)`;
    plot.axes({
      title: group.beams > 1 ? "S-scan" : "Section",
      caption,
      yTicks: depthTicks(group, plot),
    });
    const isNarrow = plot.width < NARROW_PX;
    const label = isNarrow && group.plane.acrossWeld ? "Offset (mm)" : group.plane.label;
    plot.text(label, [plot.left, plot.top + plot.height + 28]);
    this.#drawKey(state);
  }

  #drawPart(group) {
    const { plot } = this;
    const skips = group.thickness ? group.plane.legs : 0;
    for (let skip = 0; skip <= skips; skip++) {
      const depth = skip * (group.thickness ?? 0);
      plot.horizontal(depth, COLOURS.muted, { dash: skip > 1 ? [6, 4] : [] });
      const name = ["Surface", "Back wall"][skip] ?? `${skip / 2} skip${skip > 2 ? "s" : ""}`;
      const above = plot.toPixel([0, depth])[1] - 7;
      plot.text(name, [plot.left + 5, above]);
    }
    if (group.plane.acrossWeld)
      plot.vertical(0, COLOURS.muted, { width: 0.75, dash: [10, 3, 2, 3] });
    for (const outline of group.plane.outlines)
      plot.line(outline, COLOURS.ink, { halo: "#ffffff70" });
  }

  #drawMark(mark, { group, position }) {
    const own = group.ownAt(position);
    const here =
      mark.position === position || (own != null && mark.start <= own && own <= mark.end);
    if (mark.group !== group.index || mark.beam == null || !here) return;
    const [left, top] = this.plot.toPixel(this.cursorPoint({ ...mark, group, position }));
    if (left < this.plot.left || left > this.plot.left + this.plot.width) return;
    const corners = [-18, 18].map((reach) => this.plot.toValue([left + reach, top + reach]));
    this.plot.box(...corners, COLOURS[mark.state], markStroke(mark));
    const style = { colour: COLOURS[mark.state], fill: HALO, bold: true, align: "center" };
    if (mark.state !== "geometry") return this.plot.label(markLabel(mark), [left, top - 27], style);
    const [aside, align] = mark.offset < 0 ? [-6, "right"] : [6, "left"]; // Away from the weld.
    this.plot.label(mark.label, [left + aside, top + 26], { align });
  }

  /** The top and bottom that the form holds, in every leg: its tips may show in different ones. */
  #drawDraft({ draft, group, position }) {
    const [x] = this.cursorPoint({ ...draft, group, position });
    const xs = [-24, 24].map((reach) => x + reach * this.camera.unit);
    for (let leg = 0; leg < group.plane.legs; leg++) {
      for (const depth of draft.tips) {
        const z = leg * (group.thickness ?? 0) + (leg % 2 ? group.thickness - depth : depth);
        const ends = xs.map((each) => [each, z]);
        this.plot.line(ends, COLOURS.draft, DRAFT_STROKE);
      }
    }
  }

  /** The palette, labelled in recorded percent, which the gain does not change. */
  #drawKey({ colour, gain }) {
    const { context, left, top, width, height } = this.plot;
    const full = 100 / 10 ** (gain / 20);
    const [length, y] = [70, top + height + 28];
    const right =
      left +
      width -
      this.plot.text(`${Number(full.toPrecision(3))} %`, [left + width, y], { align: "right" }) -
      4;
    for (let at = 0; at < length; at++) {
      const [red, green, blue] = new Uint8Array(
        Uint32Array.of(colour((full * at) / length)).buffer,
      );
      context.fillStyle = `rgb(${red} ${green} ${blue})`;
      context.fillRect(right - length + at, y - 4, 1.5, 8);
    }
    context.strokeRect(right - length, y - 4, length, 8);
    this.plot.text("0", [right - length - 4, y], { align: "right" });
  }

  #paint({ group, position, image, colour }) {
    const { plot } = this;
    const shift = group.shift(position);
    const key = [plot.x, plot.y, plot.width, plot.height, shift, group.index].join();
    if (this.#lookup.key !== key) this.#lookup = { key, ...lookUp(plot, group, shift) };
    const { first, second, share, width, height, unit } = this.#lookup;
    const heights = widened(image, group.samples, Math.round(unit / group.plane.step / 2));
    const pixels = new Uint32Array(width * height);
    for (let at = 0; at < pixels.length; at++) {
      if (first[at] < 0) continue;
      const near = heights[first[at]];
      pixels[at] = colour(near + (heights[second[at]] - near) * share[at]);
    }
    plot.image(pixels, width, height);
  }
}

function bounds(group) {
  const points = group.angles.flatMap((_, beam) =>
    [0, group.path(beam, group.samples)].map((path) => group.point(beam, path)),
  );
  const shifts = [group.shift(0), group.shift(group.positions - 1)];
  const xs = shifts.flatMap((shift) => points.map(([x]) => x + shift));
  xs.push(...(group.plane.outlines[0] ?? []).map(([x]) => x));
  const zs = [group.thickness ?? 0, ...points.map(([, z]) => z)];
  const margin = 0.05 * Math.max(...zs, 1);
  return [xs, zs].map((values) => [Math.min(...values) - margin, Math.max(...values) + margin]);
}

/** Depths count down in one leg and up in the next, as the beam does in the part. */
function depthTicks(group, plot) {
  const { thickness } = group;
  const [top, bottom] = plot.y;
  const perMm = plot.height / (bottom - top);
  if (!thickness)
    return ticks(0, bottom, (bottom * perMm) / 35).map((depth) => [depth, tickText(depth)]);
  const within = ticks(0, thickness, (thickness * perMm) / 30).filter(
    (depth) => depth && (thickness - depth) * perMm > MIN_TICK_GAP_PX,
  );
  const labelled = [[0, "0"]];
  for (let leg = 0; leg < group.plane.legs; leg++) {
    for (const depth of [...within, leg % 2 ? 0 : thickness]) {
      const unfolded = leg * thickness + (leg % 2 ? thickness - depth : depth);
      if (thickness * perMm > MIN_TICK_GAP_PX)
        labelled.push([unfolded, tickText(Number(depth.toFixed(1)))]);
    }
  }
  return labelled;
}

/** Rectify, and spread each peak over `reach` samples, so that none falls between two pixels. */
function widened(image, samples, reach) {
  const heights = new Float32Array(image.length);
  for (let start = 0; start < image.length; start += samples) {
    for (let sample = 0; sample < samples; sample++) {
      let highest = 0;
      const last = Math.min(sample + reach, samples - 1);
      for (let near = Math.max(sample - reach, 0); near <= last; near++) {
        highest = Math.max(highest, Math.abs(image[start + near]));
      }
      heights[start + sample] = highest;
    }
  }
  return heights;
}

/** For each pixel, the samples on the beams either side of it and its share of the way between. */
function lookUp(plot, group, shift) {
  const density = Math.min(devicePixelRatio, Math.sqrt(MAX_PIXELS / (plot.width * plot.height)));
  const [width, height] = [plot.width, plot.height].map((side) => Math.round(side * density));
  const unit = (plot.x[1] - plot.x[0]) / width;
  const { x: exits, sin, cos, firstPath, step } = group.plane;
  const { beams, samples } = group;
  const far = (beam) => group.point(beam, group.path(beam, samples));
  const bearing = (beam) => far(beam)[0];
  const order = group.angles.map((_, beam) => beam).sort((a, b) => bearing(a) - bearing(b));
  const first = new Int32Array(width * height).fill(-1);
  const second = new Int32Array(width * height);
  const share = new Float32Array(width * height);

  let x, z;
  const rightOf = (beam) => (x - exits[beam]) * cos[beam] - z * sin[beam];
  const leftOfPlace = (place) => -rightOf(order[place]);
  const indexOn = (beam) => {
    const path = (x - exits[beam]) * sin[beam] + z * cos[beam];
    const sample = Math.round((path - firstPath[beam]) / step);
    return sample >= 0 && sample < samples ? beam * samples + sample : -1;
  };
  for (let row = 0; row < height; row++) {
    z = plot.y[0] + ((row + 0.5) / height) * (plot.y[1] - plot.y[0]);
    if (z < 0) continue;
    x = plot.x[0] - shift;
    let place = bisect(Math.max(beams - 1, 1), leftOfPlace);
    for (let column = 0, at = row * width; column < width; column++, at++) {
      x = plot.x[0] - shift + (column + 0.5) * unit;
      while (place < beams - 2 && rightOf(order[place + 1]) >= 0) place++;
      const left = order[place];
      const right = order[Math.min(place + 1, beams - 1)];
      const fromLeft = rightOf(left);
      const fromRight = rightOf(right);
      const edge = beams > 1 ? unit : (LONE_BEAM_PX / 2) * unit * density;
      if (fromLeft < -edge || fromRight > edge || (second[at] = indexOn(right)) < 0) continue;
      first[at] = indexOn(left);
      share[at] = Math.min(Math.max(fromLeft / (fromLeft - fromRight) || 0, 0), 1);
    }
  }
  return { first, second, share, width, height, unit };
}
