// The heat map. A click moves the spectrum beneath it. A drag chooses a stretch to mark, whose
// ends are the form's two fields: dragging an edge and typing a number change the same thing.

import { draw, plotly } from "../../inspections/charts/plots.js";
import { announceCursor, setCursor } from "../../inspections/pages/weld/cursor.js";

export async function mount(element) {
  const json = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "[]");
  const part = (name) => element.querySelector(`[data-${name}]`);
  const [map, stretch] = [part("map"), part("stretch")];
  const [figure, axis] = [json("heat-map"), json("axis")];
  const indications = figure.layout.shapes;
  const fields = () => part("mark")?.elements;
  const area = () => map.querySelector(".nsewdrag").getBoundingClientRect();
  let place;
  document.addEventListener("seamline:frame", ({ detail }) => {
    place = detail.place;
    if (map.layout) drawShapes();
  });

  if ("marking" in element.dataset) {
    Object.assign(figure.layout, { dragmode: "select", selectdirection: "h" });
  }
  await draw(map, figure);
  drawShapes();

  async function drawShapes() {
    const line = { color: "#c2372d", width: 1 };
    const cursor = { type: "line", yref: "paper", x0: place, x1: place, y0: 0, y1: 1, line };
    const shapes = [
      ...indications,
      ...json("mark-shapes"),
      ...(place === undefined ? [] : [cursor]),
    ];
    await (await plotly()).relayout(map, { shapes, selections: [] });
  }

  function drawStretch() {
    if (!fields()) return;
    const ends = [fields().start.valueAsNumber, fields().end.valueAsNumber];
    stretch.hidden = ends.some(Number.isNaN);
    part("clear").hidden = stretch.hidden && !fields().replaces.value;
    const [box, frame] = [area(), map.getBoundingClientRect()];
    const [low, high] = map.layout.xaxis.range;
    const pixels = ends.map((x) => box.width * Math.min(Math.max((x - low) / (high - low), 0), 1));
    Object.assign(stretch.style, {
      left: `${box.left - frame.left + Math.min(...pixels)}px`,
      width: `${Math.abs(pixels[1] - pixels[0])}px`,
      top: `${box.top - frame.top}px`,
      height: `${box.height}px`,
    });
  }

  function choose(ends, replaces = fields().replaces.value) {
    const texts = ends.toSorted((a, b) => a - b).map((x) => x.toFixed(1));
    [fields().start.value = "", fields().end.value = ""] = texts;
    fields().replaces.value = replaces;
    drawStretch();
  }

  map.on("plotly_click", ({ points: [{ x }] }) => {
    setCursor({ [element.dataset.recording]: axis.origin + axis.scale * x });
    announceCursor();
  });
  map.on("plotly_selected", (selection) => {
    if (!selection?.range || !fields()) return;
    choose(selection.range.x, "");
    drawShapes();
  });
  map.on("plotly_afterplot", drawStretch);
  element.addEventListener("seamline:loaded", () => drawShapes().then(drawStretch));
  element.addEventListener("input", drawStretch);
  element.addEventListener("click", ({ target: { dataset } }) => {
    if (dataset.adjust) choose([Number(dataset.start), Number(dataset.end)], dataset.adjust);
    if ("clear" in dataset) choose([], "");
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && fields()) choose([], "");
    const undo = (event.ctrlKey || event.metaKey) && event.key === "z";
    if (undo && !event.target.matches("input, textarea")) part("undo")?.requestSubmit();
  });

  stretch.addEventListener("pointerdown", ({ target, pointerId, clientX: from }) => {
    const ends = [fields().start.valueAsNumber, fields().end.valueAsNumber].sort((a, b) => a - b);
    const [moved, fixed] = target.dataset.edge === "start" ? ends : ends.toReversed();
    const [low, high] = map.layout.xaxis.range;
    target.setPointerCapture(pointerId);
    target.onpointermove = ({ clientX }) => {
      const x = moved + ((clientX - from) / area().width) * (high - low);
      choose([fixed, Math.min(Math.max(x, low), high)]);
    };
    target.onlostpointercapture = () => (target.onpointermove = null);
  });
}
