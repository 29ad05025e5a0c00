// The scan viewer's figures: those at the cursor, and how far that lies from the reference cursor.

import { quantity } from "./controller.js";

const CLIPPED_SHARE = 0.999; // Of full scale, allowing for rounding on the way here.

/** The texts of the read-outs, by name. A cursor is {position, beam, sample, percent}. */
export function readout(group, cursor, reference) {
  const { position, beam, percent } = cursor;
  const place = group.locate(cursor);
  const clipped = Math.abs(percent) >= CLIPPED_SHARE * (group.fullScale ?? Infinity);
  const { unit, label } = group.travel;
  const own = group.ownAt(position);
  const gap = own != null && group.gaps.find(({ start, end }) => start <= own && own <= end);
  const number = group.technique === "linear" ? ` no. ${beam + 1}` : "";
  return {
    placeLabel: label,
    place: quantity(group.shownAt(position), unit ? 1 : 0, unit),
    amplitude: Number.isNaN(percent)
      ? "No data"
      : quantity(percent, 1, clipped ? "%, clipped" : "%"),
    level: group.referencePercent
      ? quantity(group.level(percent), 1, "dB", "exceptZero")
      : "No ref.",
    depth: quantity(place.depth, 1, "mm"),
    offset: quantity(place.offset, 1, "mm", "exceptZero"),
    path: quantity(place.path, 1, "mm"),
    time: quantity(place.time, 2, "µs"),
    beam: `${quantity(group.angles[beam], 1)}°${number}`,
    leg: quantity(place.leg, 0),
    gap: gap ? `Not inspected here. ${gap.reason}` : "",
    ...(reference && differences(group, cursor, reference)),
  };
}

function differences(group, cursor, reference) {
  const [to, from] = [cursor, reference].map((each) => ({
    ...group.locate(each),
    place: group.shownAt(each.position),
    level: 20 * Math.log10(Math.abs(each.percent)),
  }));
  const change = (name, decimals, unit) =>
    quantity(to[name] - from[name], decimals, unit, "exceptZero");
  return {
    placeChange: group.travel.unit ? change("place", 1, "mm") : change("place", 0, ""),
    levelChange: change("level", 1, "dB"),
    depthChange: change("depth", 1, "mm"),
    offsetChange: change("offset", 1, "mm"),
    pathChange: change("path", 1, "mm"),
    timeChange: change("time", 2, "µs"),
  };
}
