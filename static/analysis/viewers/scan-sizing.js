// The forms with which an inspector marks, resizes, merges and splits the indications of a scan.

import { announceChange } from "../../seamline/fragments.js";
import { clamp, quantity } from "./controller.js";

const SAME_SPOT_MM = 3; // In depth and across the seam: about the width of a beam.
const FIGURES = { depth: "depth_mm", height: "height_mm", offset: "offset_mm" };

export class Sizing {
  form = null; // The open one.
  #peak = null; // Of the echo that is being sized: {position, beam, sample}, as recorded.
  #level = "";
  #exact = {}; // By field, the figure that it shows rounded.
  #chosen = "";
  #measuredHeight = "";

  /** `viewer` gives the cursors, in its `state`, and the table's chosen rows, in its `list`. */
  constructor(viewer) {
    const { root, controller } = viewer;
    Object.assign(this, { viewer, controller, state: viewer.state });
    this.forms = Object.fromEntries(
      [...root.querySelectorAll("[data-form]")].map((form) => [form.dataset.form, form]),
    );
    for (const form of Object.values(this.forms)) {
      controller.on(form, "input", () => this.#changed());
      controller.on(form, "submit", (event) => (event.preventDefault(), this.#save()));
      controller.on(form.elements.defect, "change", () => this.#typeChosen());
    }
  }

  get actions() {
    const along = () => this.state.group.alongAt(this.state);
    return {
      mark: () => this.mark(),
      resize: () => this.#edit(1, "Choose one indication in the table to resize."),
      merge: () => this.#edit(2, "Tick two or more indications in the table to merge."),
      split: () => this.#split(),
      takeStart: () => this.setEnd(0, along()),
      takeEnd: () => this.setEnd(1, along()),
      takeTop: () => this.#setTip(0),
      takeBottom: () => this.#setTip(1),
      takePeak: () => this.#takePeak(),
      cancel: () => this.close(),
    };
  }

  get keys() {
    const { actions } = this;
    return {
      m: actions.mark,
      e: () => (this.viewer.list.chosen.size > 1 ? actions.merge() : actions.resize()),
      x: actions.split,
      1: actions.takeStart,
      2: actions.takeEnd,
      3: actions.takeTop,
      4: actions.takeBottom,
      5: actions.takePeak,
      Enter: () => this.form?.requestSubmit(),
    };
  }

  /** Open the form with what the server measures at the cursors. */
  async mark() {
    const { group, reference } = this.state;
    if (!this.forms.size) return;
    if (!group.run)
      return this.controller.say("An echo can be marked once the scan is analysed.", "warning");
    const query = { group: group.index, ...this.state.group.recorded(this.state) };
    for (const [name, value] of Object.entries(reference ? group.recorded(reference) : {}))
      query[`reference-${name}`] = value;
    const measured = await this.controller.fetch(
      this.viewer.root.dataset.measureUrl,
      query,
      "json",
    );
    if (!measured || group.index !== this.state.group.index) return;
    this.#openSizes("Mark", measured, "");
    this.#measuredHeight = this.form.elements.height_mm.value;
    const listed = group.marks.find((mark) => isAt(mark, measured, group));
    if (listed)
      this.controller.say(
        `This echo may be listed already, at ${listed.extent}. If so, use Resize.`,
        "warning",
      );
  }

  close() {
    if (!this.form) return;
    this.form.hidden = true;
    this.form = this.state.draft = null;
    this.controller.say("");
    this.controller.focus();
    this.controller.redraw();
  }

  /** Put the start (0) or the end (1) at a place. In a split, they are the ends of the gap. */
  setEnd(which, place) {
    if (!this.form) return;
    const ends = [...this.state.draft.ends];
    ends[which] = place;
    if (!(ends[0] <= ends[1])) ends[1 - which] = place;
    if (this.form === this.forms.split) this.#fill({ first_end: ends[0], second_start: ends[1] });
    else this.#fillEnds(ends);
  }

  /** Put the top (0) or the bottom (1) at a depth, which is the cursor's unless given. */
  setTip(which, depth) {
    if (this.form !== this.forms.size || !this.form) return;
    if (!Number.isFinite(depth))
      return this.controller.say("There is no depth at the cursor.", "warning");
    const tips = [...this.state.draft.tips];
    tips[which] = Math.max(depth, 0);
    if (!(tips[0] <= tips[1])) tips[1 - which] = tips[which];
    const height = tips[1] - tips[0];
    this.#fill({ depth_mm: tips[0] + height / 2, height_mm: height >= 0.05 ? height : NaN });
  }

  /** A pore is narrower than the beam, so a height that Mark measured for it is the beam's. */
  #typeChosen() {
    const { defect, height_mm: height } = this.form.elements;
    const isMeasured = this.#measuredHeight && height.value === this.#measuredHeight;
    if (defect.value !== "pore" || !isMeasured) return;
    this.#fill({ height_mm: NaN });
    this.controller.show({
      how: "A pore is smaller than the beam, so its height cannot be measured.",
    });
  }

  #setTip(which) {
    this.setTip(which, this.state.group.locate(this.state).depth);
  }

  #takePeak() {
    const { state } = this;
    if (this.form !== this.forms.size || !this.form) return;
    const { depth, offset } = state.group.locate(state);
    const percent = Math.abs(this.viewer.percentAt(state));
    this.#setPeak({ ...state.group.recorded(state), percent, level: state.group.level(percent) });
    const hasHeight = this.form.elements.height_mm.value;
    this.#fill({ offset_mm: offset, ...(hasHeight ? {} : { depth_mm: Math.max(depth, 0) }) });
  }

  /** The chosen indications, shown in their own group; or null, once `complaint` is said. */
  async #chosenMarks(fewest, complaint) {
    const { list } = this.viewer;
    const marks = this.state.group.marks.filter(({ id }) => list.chosen.has(id));
    if (!this.forms.size) return null;
    if (Math.min(marks.length, 2) !== fewest) return this.controller.say(complaint, "warning");
    if (marks.some(({ group }) => group !== marks[0].group))
      return this.controller.say("Only indications of one group can be merged.", "warning");
    if (marks[0].group !== this.state.group.index) await this.viewer.open(marks[0]);
    return marks;
  }

  async #edit(fewest, complaint) {
    const marks = await this.#chosenMarks(fewest, complaint);
    if (!marks) return;
    const title =
      marks.length > 1 ? `Merge ${marks.length} indications` : `Resize ${marks[0].extent}`;
    this.#openSizes(title, around(marks, this.state.group), this.viewer.list.asSeen);
  }

  async #split() {
    const [mark] =
      (await this.#chosenMarks(1, "Choose one indication in the table to split.")) ?? [];
    if (!mark) return;
    const { group } = this.state;
    const [[start, end], at] = [group.onSeam(mark), group.alongAt(this.state)];
    const cut = start < at && at < end ? at : (start + end) / 2;
    this.#open(this.forms.split, mark, this.viewer.list.asSeen);
    this.controller.show({ splitTitle: `Split ${mark.extent}` });
    this.#fill({ first_end: cut, second_start: cut });
  }

  #openSizes(title, sizes, chosen) {
    this.#open(this.forms.size, sizes, chosen);
    this.controller.show({ sizeTitle: title, how: sizes.how ?? "" });
    this.#fill(
      Object.fromEntries(Object.entries(FIGURES).map(([key, name]) => [name, sizes[key]])),
    );
    this.#fillEnds(sizes.ends);
  }

  #open(form, sizes, chosen) {
    this.close();
    this.form = form;
    this.#chosen = chosen;
    this.#measuredHeight = "";
    this.controller.say("");
    form.reset();
    form.hidden = false;
    form.elements.defect.value = sizes.defect ?? "";
    for (const unit of form.querySelectorAll("[data-unit]"))
      unit.textContent = this.state.group.seam ? "mm" : "frames";
    this.#setPeak(sizes);
    this.controller.focus();
    form.scrollIntoView({ block: "nearest" });
  }

  #setPeak({ position, beam, sample, percent, level }) {
    this.#peak = { position, beam, sample };
    this.#level = Number.isFinite(level)
      ? quantity(level, 1, "dB", "exceptZero")
      : quantity(percent, 0, "%");
  }

  /** The length is taken between the rounded ends, so that setting one leaves the other. */
  #fillEnds(ends) {
    const [start, end] = ends.map((place) => Number(place.toFixed(1)));
    this.#fill({ start, length_mm: end - start });
  }

  /** A field's figure, unrounded unless it was typed, so that moving one tip leaves the other. */
  #value(name) {
    const [shown, exact] = [this.form.elements[name].valueAsNumber, this.#exact[name]];
    return Number(exact?.toFixed(1)) === shown ? Number(exact.toFixed(2)) : shown;
  }

  #fill(values) {
    Object.assign(this.#exact, values);
    for (const [name, value] of Object.entries(values))
      this.form.elements[name].value = Number.isFinite(value) ? Number(value.toFixed(1)) : "";
    this.#changed();
  }

  /** What the form holds is drawn in the views. */
  #changed() {
    const { elements } = this.form;
    const value = (name) => this.#value(name);
    if (this.form === this.forms.split) {
      this.state.draft = { ends: [value("first_end"), value("second_start")], tips: [NaN, NaN] };
    } else {
      const half = (value("height_mm") || 0) / 2;
      const ends = [value("start"), value("start") + value("length_mm")];
      const tips = [value("depth_mm") - half, value("depth_mm") + half];
      this.state.draft = { ...this.#peak, ends, tips, offset: value("offset_mm") };
      const peakAt = this.state.group.alongAt(this.#peak);
      const isLeftOut = ends[1] > ends[0] && (peakAt < ends[0] || ends[1] < peakAt);
      elements.level.value = isLeftOut ? "read on saving" : this.#level;
      const [top, bottom] = tips.map((depth) => quantity(depth, 1));
      const reach = half ? `; ${top} to ${bottom} mm deep` : "";
      elements.reach.value = `Ends at ${quantity(ends[1], 1)}${reach}`;
    }
    this.controller.redraw();
  }

  async #save() {
    const { form } = this;
    if (form.querySelector(".primary").disabled) return;
    if (!this.#chosen && !form.elements.defect.value) {
      form.elements.defect.focus();
      return this.controller.say("Choose its type.", "warning");
    }
    const mistyped = [...form.elements].find(({ validity }) => validity.badInput);
    if (mistyped) return mistyped.reportValidity();
    const body = new FormData(form);
    for (const entry of Object.entries({ ...this.#peak, chosen: this.#chosen })) body.set(...entry);
    for (const name of ["depth_mm", "height_mm"])
      if (body.get(name)) body.set(name, this.#value(name));
    const url = `${form.dataset.url}?group=${this.state.group.index}`;
    const answer = await this.controller.save(form, url, body);
    if (answer.stale) this.#catchUp();
    if (answer.errors) return this.controller.say(answer.errors.join(" "), "error");
    this.close();
    this.state.reference = null;
    this.controller.say(answer.saved, "success");
    announceChange(this.viewer.root);
  }

  /** Show what another inspector has done meanwhile. Saving again then decides over that. */
  #catchUp() {
    const { list, root } = this.viewer;
    const ids = (seen) => seen.replaceAll(/:\d*/g, "");
    const reread = () => ids(list.asSeen) === ids(this.#chosen) && (this.#chosen = list.asSeen);
    list.element.addEventListener("seamline:loaded", reread, { once: true });
    announceChange(root);
  }
}

function isAt(mark, { ends, depth, offset }, group) {
  const [start, end] = group.onSeam(mark);
  const depths = [...mark.tips, mark.depth].filter(Number.isFinite);
  const deeper = Math.abs(depth - clamp(depth, Math.min(...depths), Math.max(...depths)));
  const apart = deeper > SAME_SPOT_MM || Math.abs(offset - mark.offset) > SAME_SPOT_MM;
  const stands = ["unreviewed", "confirmed"].includes(mark.state);
  return stands && mark.group === group.index && start <= ends[1] && ends[0] <= end && !apart;
}

function widestGap(marks, group) {
  const extents = marks.map((mark) => group.onSeam(mark)).sort((a, b) => a[0] - b[0]);
  let [reach, widest] = [extents[0][1], 0];
  for (const [start, end] of extents)
    [reach, widest] = [Math.max(reach, end), Math.max(widest, start - reach)];
  return widest;
}

/** What encloses some indications, with the peak, level and offset of the highest. */
function around(marks, group) {
  const highest = marks.reduce((one, other) => (other.percent > one.percent ? other : one));
  const ends = marks.flatMap((mark) => group.onSeam(mark));
  const types = new Set(marks.map(({ defect }) => defect).filter(Boolean));
  const sizes = {
    ...highest,
    ends: [Math.min(...ends), Math.max(...ends)],
    defect: types.size === 1 ? [...types][0] : "",
  };
  if (marks.length === 1) return sizes;
  const gap = quantity(widestGap(marks, group), 1, group.seam ? "mm" : "frames");
  sizes.how = `Along the weld, the widest gap between them is ${gap}.`;
  if (marks.some(({ state }) => state === "geometry"))
    sizes.how += " One of them is root or cap geometry.";
  if (marks.every(({ height }) => height == null)) return sizes;
  const depths = marks.flatMap(({ tips, depth }) => [...tips, depth]).filter(Number.isFinite);
  const [top, bottom] = [Math.min(...depths), Math.max(...depths)];
  return { ...sizes, depth: (top + bottom) / 2, height: bottom - top };
}
