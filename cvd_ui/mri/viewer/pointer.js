// The wheel, and what a drag does. A drag is an object with `move(point)` and perhaps `end()`.

const WHEEL_STEP = 40;
const TOOL_OF_BUTTON = { 1: "pan", 2: "window" };

function listenToPointer(viewer, signal) {
  const { canvas } = viewer;
  const on = (name, handle) => canvas.addEventListener(name, handle, { signal, passive: false });
  const pointOf = (event) => new DOMPoint(event.offsetX, event.offsetY);
  let drag = null;
  let scrolled = 0;
  on("contextmenu", (event) => event.preventDefault());
  on("pointerenter", () => document.activeElement.matches("input, textarea") || viewer.focus());
  on("pointerdown", (event) => {
    event.preventDefault();
    viewer.focus();
    if (!viewer.stack || drag) return;
    canvas.setPointerCapture(event.pointerId);
    const tool = TOOL_OF_BUTTON[event.button] ?? (viewer.view.montage ? "open" : viewer.view.tool);
    drag = DRAGS[tool](viewer, pointOf(event), event);
    viewer.refresh();
  });
  on("pointermove", (event) => {
    viewer.cursor = pointOf(event);
    drag?.move(viewer.cursor);
    if (drag || viewer.view?.tool === "brush") viewer.refresh();
  });
  on("lostpointercapture", () => {
    drag?.end?.();
    drag = null;
  });
  on("pointerleave", () => {
    viewer.cursor = null;
    viewer.refresh();
  });
  on("wheel", (event) => {
    event.preventDefault();
    viewer.focus();
    if (!viewer.stack || drag) return;
    const distance = (event.deltaY || event.deltaX) * (event.deltaMode ? WHEEL_STEP : 1);
    if (event.ctrlKey || event.metaKey) return viewer.zoom(Math.exp(-clamp(distance, -30, 30) / 200));
    scrolled += distance;
    if (Math.abs(scrolled) < WHEEL_STEP) return;
    viewer.step(event.shiftKey ? "frame" : "slice", Math.sign(scrolled));
    scrolled = 0;
  });
}

const DRAGS = {
  window({ view }, start) {
    const { window, level } = view;
    return {
      move({ x, y }) {
        view.window = clamp(window + (x - start.x) / 2, 4, 1024);
        view.level = clamp(level + (y - start.y) / 2, -128, 384);
      },
    };
  },

  pan({ view, painter, stack }, start) {
    const { x, y } = view;
    const toImage = painter.placement(view, painter.tiles(view)[0]).inverse();
    const from = toImage.transformPoint(start);
    return {
      move(point) {
        const to = toImage.transformPoint(point);
        view.x = clamp(x + from.x - to.x, 0, stack.width);
        view.y = clamp(y + from.y - to.y, 0, stack.height);
      },
    };
  },

  open({ view, painter }, { x, y }) {
    const within = (tile) => x >= tile.left && x < tile.left + tile.width && y < tile.top + tile.height;
    const tile = painter.tiles(view).find(within);
    if (tile) Object.assign(view, { slice: tile.slice, montage: false });
    return null;
  },

  brush(viewer, start, event) {
    const { view, painter, stack } = viewer;
    if (viewer.excluded()) return null;
    Object.assign(view, { playing: false, overlay: view.overlay === "off" ? "contour" : view.overlay });
    const toImage = painter.placement(view, painter.tiles(view)[0]).inverse();
    const stroke = { slice: view.slice, frame: view.frame, label: event.shiftKey ? 0 : view.label, pixels: [] };
    const labels = stack.labelsAt(view.slice, view.frame);
    let last = toImage.transformPoint(start);
    const move = (point) => {
      const next = toImage.transformPoint(point);
      const steps = Math.ceil(2 * Math.hypot(next.x - last.x, next.y - last.y)) || 1;
      for (let n = 1; n <= steps; n++) {
        const [x, y] = ["x", "y"].map((axis) => last[axis] + ((next[axis] - last[axis]) * n) / steps);
        dab(stack, labels, stroke, x, y, view.radius);
      }
      last = next;
      viewer.showStrokes(stroke);
    };
    move(start);
    return { move, end: () => viewer.finishStroke(stroke) };
  },
};

// Adds to the stroke the pixels that a dab changes. The dab is round in the patient, whatever the pixels' shape.
function dab(stack, labels, stroke, x, y, radius) {
  const { width, height, layout } = stack;
  const reach = Math.max(radius / layout.aspect, 0.75);
  for (let row = Math.max(Math.floor(y - reach), 0); row < Math.min(y + reach, height); row++) {
    for (let column = Math.max(Math.floor(x - radius), 0); column < Math.min(x + radius, width); column++) {
      const outside = Math.hypot((column + 0.5 - x) / radius, (row + 0.5 - y) / reach) > 1;
      if (outside || labels[row * width + column] === stroke.label) continue;
      labels[row * width + column] = stroke.label;
      stroke.pixels.push([column, row]);
    }
  }
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
