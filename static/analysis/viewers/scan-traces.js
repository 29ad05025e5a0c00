// The A-scan of the chosen beam, and the part of an axis that is in view.

import { COLOURS, Plot, ticks, tickText } from "./plot.js";
import { clamp } from "./controller.js";

const MIN_SPAN = 0.01; // The smallest share of an axis that zooming can show.

/** The part of one axis that is in view, as shares of the whole. */
export class Span {
  from = 0;
  size = 1;

  of([low, high]) {
    return [this.from, this.from + this.size].map((share) => low + share * (high - low));
  }

  /** `at` and `by` are shares of the frame. */
  zoom(factor, at) {
    const size = clamp(this.size / factor, MIN_SPAN, 1);
    this.from = clamp(this.from + at * (this.size - size), 0, 1 - size);
    this.size = size;
  }

  pan(by) {
    this.from = clamp(this.from - by * this.size, 0, 1 - this.size);
  }

  reveal(share) {
    if (share >= this.from && share <= this.from + this.size) return;
    this.from = clamp(share - this.size / 2, 0, 1 - this.size);
  }
}

export class AScan {
  span = new Span();

  constructor(canvas) {
    this.plot = new Plot(canvas);
  }

  pick(pixel, { group, beam }) {
    return { beam, sample: group.sampleAt(beam, this.plot.toValue(pixel)[0]) };
  }

  draw({ group, image, position, beam, sample, gain, reference }) {
    const { plot } = this;
    if (!plot.begin()) return;
    const full = 100 / 10 ** (gain / 20); // The axis stays in recorded percent.
    plot.x = this.span.of([group.path(beam, 0), group.path(beam, group.samples)]);
    plot.y = [1.04 * full, group.signed ? -1.04 * full : 0];
    const heights = image?.subarray(beam * group.samples, (beam + 1) * group.samples) ?? [];
    const yTicks = ticks(...plot.y, Math.min(plot.height / 20, 7)).map((y) => [y, tickText(y)]);

    plot.inside("#fff", () => {
      const [first, end] = group.gate?.[beam] ?? [0, 0];
      const [from, to] = [first, end].map((at) => plot.toPixel([group.path(beam, at), 0])[0]);
      plot.context.fillStyle = "#e4f0f5";
      plot.context.fillRect(from, plot.top, to - from, plot.height);
      for (const [y] of yTicks) plot.horizontal(y, "#1b263014");
      for (const [path, name] of surfaces(group, beam, position)) {
        plot.vertical(path, COLOURS.muted, { width: 0.75, dash: [4, 3] });
        plot.text(name, [plot.toPixel([path, 0])[0] + 3, plot.top + 8]);
      }
      if (end > first)
        plot.text("Gate", [Math.max(from, plot.left) + 3, plot.top + 20], {
          colour: COLOURS.cursor,
        });
      for (const [percent, name] of levels(group)) {
        plot.horizontal(percent, COLOURS.unreviewed, { width: 0.75, dash: [6, 3] });
        const at = [plot.left + plot.width - 4, plot.toPixel([0, percent])[1] - 6];
        plot.text(name, at, { colour: COLOURS.unreviewed, align: "right" });
      }
      if (reference?.beam === beam)
        plot.vertical(group.path(beam, reference.sample), COLOURS.reference);
      plot.vertical(group.path(beam, sample), COLOURS.cursor, { dash: [2, 2] });
      plot.line(
        Array.from(heights, (height, at) => [group.path(beam, at), height]),
        COLOURS.ink,
      );
      plot.cross([group.path(beam, sample), heights[sample]], COLOURS.cursor, { width: 1.25 });
    });
    plot.axes({ title: "A-scan", caption: "Amplitude (%) by sound path (mm)", yTicks });
  }
}

/** The heights of the reference reflector's echo, and of the WPS's recording level. */
function levels({ referencePercent, recordingLevel }) {
  if (!referencePercent) return [];
  const reference = [referencePercent, "Reference"];
  if (recordingLevel == null) return [reference];
  return [reference, [referencePercent * 10 ** (recordingLevel / 20), "Recording level"]];
}

/** The sound paths at which a beam meets the part's surfaces. */
export function surfaces(group, beam, position) {
  const { tofd, separation, thickness, plane } = group;
  if (tofd) {
    if (!separation) return [];
    const backWall = thickness ? [[group.tofdPath(thickness, position), "Back wall"]] : [];
    return [[group.tofdPath(0, position), "Lateral wave"], ...backWall];
  }
  return Array.from({ length: thickness ? plane.legs : 0 }, (_, leg) => [
    ((leg + 1) * thickness) / plane.cos[beam],
    leg ? String((leg + 1) / 2) : "BW",
  ]);
}
