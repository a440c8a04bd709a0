// The buttons and keys. Both name a command as "verb" or "verb:argument".

const OVERLAYS = ["contour", "fill", "off"];
const ZOOM_STEP = 1.25;

const KEYS = {
  " ": "play", ArrowUp: "slice:-1", ArrowDown: "slice:1", PageUp: "slice:-1", PageDown: "slice:1",
  ArrowLeft: "frame:-1", ArrowRight: "frame:1", d: "goto:ed", s: "goto:es",
  "+": "zoom:in", "=": "zoom:in", "-": "zoom:out", 0: "reset", t: "turn", o: "overlay", u: "unsure", m: "montage",
  w: "tool:window", p: "tool:pan", b: "tool:brush", 1: "label:3", 2: "label:2", 3: "label:1", e: "label:0",
  "[": "radius:-1", "]": "radius:1", x: "exclude", Delete: "clear",
  "Shift d": "phase:ed", "Shift s": "phase:es", "Ctrl z": "undo",
};

const COMMANDS = {
  play: ({ view }) => (view.playing = !view.playing),
  slice: (viewer, by) => viewer.step("slice", +by),
  frame: (viewer, by) => viewer.step("frame", +by),
  show: ({ view }, slice) => Object.assign(view, { slice: +slice, montage: false }),
  goto: ({ view, state }, phase) => Object.assign(view, { frame: state[phase], playing: false }),
  zoom: (viewer, way) => viewer.zoom(way === "in" ? ZOOM_STEP : 1 / ZOOM_STEP),
  whole: (viewer) => viewer.frameOn([0, 0, viewer.stack.width, viewer.stack.height]),
  turn: ({ view }) => (view.turns = (view.turns + 1) % 4),
  reset: (viewer) => viewer.resetView(),
  overlay: ({ view }, kind) => (view.overlay = kind ?? OVERLAYS[(OVERLAYS.indexOf(view.overlay) + 1) % 3]),
  unsure: ({ view }) => (view.unsure = !view.unsure),
  montage: ({ view }) => (view.montage = !view.montage),
  tool: ({ view }, tool) => Object.assign(view, { tool, montage: view.montage && tool !== "brush" }),
  label: ({ view }, label) => Object.assign(view, { label: +label, tool: "brush", montage: false }),
  radius: ({ view }, by) => (view.radius = clamp(view.radius + by / 2, 0.75, 16)),
  phase: (viewer, phase) => viewer.report({ kind: "phase", phase, frame: viewer.view.frame }),
  exclude: (viewer) => viewer.report({ kind: "exclude", slice: viewer.view.slice, excluded: !viewer.excluded() }),
  undo: (viewer) => viewer.report({ kind: "undo" }),
  clear(viewer) {
    const { stack, view: { slice, frame } } = viewer;
    const pixels = [];
    stack.labelsAt(slice, frame).forEach((label, at) => {
      if (label) pixels.push([at % stack.width, Math.floor(at / stack.width)]);
    });
    viewer.finishStroke({ slice, frame, label: 0, pixels });
  },
};

// Whether a command's button is lit; one that is not listed is no switch.
const PRESSED = {
  show: ({ view }, slice) => !view.montage && view.slice === +slice,
  goto: ({ view, state }, phase) => !view.playing && view.frame === state[phase],
  overlay: ({ view }, kind) => view.overlay === kind,
  unsure: ({ view }) => view.unsure,
  montage: ({ view }) => view.montage,
  tool: ({ view }, tool) => view.tool === tool,
  label: ({ view }, label) => view.tool === "brush" && view.label === +label,
};

const UNAVAILABLE = {
  play: ({ stack }) => stack.frames === 1,
  goto: ({ state }, phase) => state[phase] === null,
  phase: ({ view, state }, phase) => view.playing || view.frame === state[phase],
  exclude: ({ view }) => view.montage,
  clear: (viewer) => viewer.view.montage || viewer.view.playing || viewer.excluded(),
  undo: ({ state, outbox }) => !state.lastEdit && !outbox.length,
};

function run(viewer, command) {
  const [verb, argument] = command.split(":");
  if (!viewer.stack || UNAVAILABLE[verb]?.(viewer, argument)) return;
  COMMANDS[verb](viewer, argument);
  viewer.refresh();
}

function commandOfKey({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  const name = key.length === 1 ? key.toLowerCase() : key;
  if (ctrlKey || metaKey || altKey) return altKey || shiftKey ? undefined : KEYS[`Ctrl ${name}`];
  return (shiftKey && KEYS[`Shift ${name}`]) || KEYS[name];
}

function listenToControls(viewer, signal) {
  const on = (name, handle) => viewer.root.addEventListener(name, handle, { signal });
  on("click", (event) => {
    if (event.target.dataset.do) run(viewer, event.target.dataset.do);
    if (event.detail && event.target.matches("button, input")) viewer.focus();
  });
  on("input", ({ target }) => {
    if (!viewer.stack) return;
    viewer.view[target.dataset.set] = +target.value;
    if (target.dataset.set === "frame") viewer.view.playing = false;
    viewer.refresh();
  });
  on("keydown", (event) => {
    const command = commandOfKey(event);
    const ownKey = event.target !== viewer.root && (event.key === " " || event.key.startsWith("Arrow"));
    if (!command || ownKey) return;
    event.preventDefault();
    event.stopPropagation();
    run(viewer, command);
  });
}

function buildControls({ root, stack }) {
  const buttons = Array.from({ length: stack.slices }, (_, slice) => {
    const button = Object.assign(document.createElement("button"), { textContent: slice + 1 });
    button.dataset.do = `show:${slice}`;
    button.ariaLabel = `Slice ${slice + 1}`;
    return button;
  });
  root.querySelector(".slices").replaceChildren(...buttons);
  root.querySelector('[data-set="frame"]').max = stack.frames - 1;
  for (const input of root.querySelectorAll(".cine [data-set]")) input.disabled = stack.frames === 1;
  for (const swatch of root.querySelectorAll("[data-colour]")) {
    swatch.style.background = stack.layout.colours[swatch.dataset.colour];
  }
}

function showControls(viewer) {
  const { root, view, state } = viewer;
  for (const button of root.querySelectorAll("[data-do]")) {
    const [verb, argument] = button.dataset.do.split(":");
    if (PRESSED[verb]) button.setAttribute("aria-pressed", PRESSED[verb](viewer, argument));
    button.disabled = Boolean(UNAVAILABLE[verb]?.(viewer, argument));
  }
  root.querySelectorAll(".slices button").forEach((button, slice) => {
    button.classList.toggle("flagged", state.flagged.includes(slice));
    button.classList.toggle("excluded", state.excluded.includes(slice));
  });
  for (const input of root.querySelectorAll("[data-set]")) input.value = view[input.dataset.set];
  root.querySelector('[data-do="play"]').textContent = view.playing ? "Pause" : "Play";
  root.querySelector('[data-do="exclude"]').textContent = viewer.excluded() ? "Include slice" : "Exclude slice";
  root.querySelector('[data-do="undo"]').title = `${state.lastEdit ?? "Nothing to undo"} (Ctrl Z)`;
  root.querySelector('[data-needs="unsure"]').hidden = !view.unsure;
}

// The words in the corners of the image, which change with every frame.
function showCaptions(viewer) {
  const { root, view, state, stack } = viewer;
  const phase = view.playing ? "" : { [state.es]: " (ES)", [state.ed]: " (ED)" }[view.frame] ?? "";
  const slice = `Slice ${view.slice + 1}/${stack.slices}${viewer.excluded() ? " (excluded)" : ""}`;
  const frame = `Frame ${view.frame + 1}/${stack.frames}${phase}`;
  const [black, white] = stack.layout.stored;
  const stored = (levels, offset) => +((levels * (white - black)) / 255 + offset).toPrecision(3);
  const area = (label) => {
    const pixels = stack.contoursAt(view.slice, view.frame).counts[label];
    return ((pixels * state.pixelMm[0] * state.pixelMm[1]) / 100).toFixed(1);
  };
  const areas = () => (state.pixelMm && !viewer.excluded() ? `LV ${area(LV)}, RV ${area(RV)} cm²` : "");
  const texts = {
    place: `${slice} · ${frame}`,
    levels: `W ${stored(view.window, 0)}  L ${stored(view.level, black)}`,
    areas: view.montage ? frame : areas(),
  };
  for (const corner of root.querySelectorAll("[data-text]")) corner.textContent = texts[corner.dataset.text];
  root.querySelector('[data-set="frame"]').value = view.frame;
}
