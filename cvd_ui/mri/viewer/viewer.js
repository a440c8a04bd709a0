// Joins the parts, keeps the view, and talks to component.py.

const FULL_SPEED_FRAMES = 10;
const CLOCK_SLACK_MS = 4;

// The one study that this tab holds. It outlives the component, so a change of page resends nothing.
let held = { token: null };
const viewers = new WeakMap();

class Viewer {
  constructor(root) {
    Object.assign(this, { root, canvas: root.querySelector("canvas"), outbox: [], cursor: null, due: 0 });
    this.lifetime = new AbortController();
    listenToPointer(this, this.lifetime.signal);
    listenToControls(this, this.lifetime.signal);
    this.resizing = new ResizeObserver(() => this.refresh());
    this.resizing.observe(this.canvas);
  }

  close() {
    this.lifetime.abort();
    this.resizing.disconnect();
    cancelAnimationFrame(this.request);
    if (this.view) this.view.playing = false;
  }

  async receive({ state, layout, parts }, send) {
    Object.assign(this, { state, send });
    this.outbox = this.outbox.filter((action) => action.token === state.token && action.number > state.done);
    if (layout && held.token !== state.token) held = { token: state.token, stack: Stack.from(layout, parts) };
    if (held.token !== state.token) {
      this.stack = null;
      return this.outbox.length || this.report({ kind: "resend" });
    }
    const study = held;
    const stack = await study.stack;
    if (study !== held || this.lifetime.signal.aborted) return;
    if (stack !== this.stack) this.#show(study, stack);
    this.showStrokes(this.wet);
    this.refresh();
  }

  #show(study, stack) {
    Object.assign(this, { stack, painter: new Painter(this.canvas, stack), view: study.view, wet: null });
    buildControls(this);
    if (study.view) return;
    this.view = study.view = {
      slice: Math.floor((stack.slices - 1) / 2), frame: this.state.ed ?? 0,
      playing: false, fps: stack.frames >= FULL_SPEED_FRAMES ? 30 : 2,
      overlay: "contour", opacity: 0.9, unsure: false, montage: false, tool: "window", label: LV, radius: 2.5,
    };
    this.resetView();
  }

  report(action) {
    const number = Math.max(this.state.done, this.outbox.at(-1)?.number ?? 0) + 1;
    this.outbox = [...this.outbox, { ...action, number, token: this.state.token }];
    this.send("actions", this.outbox);
  }

  // The server's strokes, then those it has yet to confirm, then the one under the brush.
  showStrokes(wet) {
    this.wet = wet;
    const unconfirmed = this.outbox.filter((action) => action.kind === "stroke");
    this.stack.setStrokes([...this.state.strokes, ...unconfirmed, ...(wet ? [wet] : [])]);
  }

  finishStroke(stroke) {
    if (stroke.pixels.length) this.report({ kind: "stroke", ...stroke });
    this.showStrokes(null);
    this.refresh();
  }

  excluded() {
    return this.state.excluded.includes(this.view.slice);
  }

  focus() {
    this.root.focus({ preventScroll: true });
  }

  step(axis, by) {
    const { view, stack } = this;
    if (axis === "slice") view.slice = clamp(view.slice + by, 0, stack.slices - 1);
    else Object.assign(view, { frame: (view.frame + by + stack.frames) % stack.frames, playing: false });
    this.refresh();
  }

  zoom(factor) {
    const widest = 2 * Math.max(this.stack.width, this.stack.height * this.stack.layout.aspect);
    this.view.span = clamp(this.view.span / factor, 12, widest);
    this.refresh();
  }

  frameOn([left, top, width, height]) {
    const span = Math.max(width, height * this.stack.layout.aspect);
    Object.assign(this.view, { x: left + width / 2, y: top + height / 2, span });
  }

  resetView() {
    const [black, white] = this.stack.layout.window;
    Object.assign(this.view, { level: (black + white) / 2, window: Math.max(white - black, 1), turns: 0 });
    this.frameOn(this.stack.layout.view);
  }

  refresh() {
    this.stale = true;
    this.request ??= requestAnimationFrame((now) => this.#tick(now));
  }

  #tick(now) {
    this.request = null;
    if (!this.stack) return;
    const { view } = this;
    const advance = view.playing && now + CLOCK_SLACK_MS >= this.due;
    if (advance) {
      const interval = 1000 / view.fps;
      view.frame = (view.frame + 1) % this.stack.frames;
      this.due = (now - this.due < interval ? this.due : now) + interval;
    }
    if (this.stale) showControls(this);
    if (this.stale || advance) this.#draw();
    this.stale = false;
    if (view.playing) this.request = requestAnimationFrame((next) => this.#tick(next));
  }

  #draw() {
    const { slice, frame, tool, montage } = this.view;
    this.painter.draw(this.view, this.state, this.cursor);
    showCaptions(this);
    Object.assign(this.canvas.dataset, { slice, frame, tool, montage });
  }
}

// Streamlit calls this whenever the data changes, and calls what it returns when the viewer leaves the page.
export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".viewer");
  if (!viewers.has(root)) viewers.set(root, new Viewer(root));
  const viewer = viewers.get(root);
  viewer.receive(unpack(data), setStateValue);
  return () => root.isConnected || viewer.close();
}
