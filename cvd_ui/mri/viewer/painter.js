// Draws one slice, or a montage of all, on the canvas. Lengths are CSS pixels.

const FILL_OPACITY = 0.5;

class Painter {
  constructor(canvas, stack) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d", { alpha: false });
    this.stack = stack;
    this.grey = new Layer(stack.greyWidth, stack.greyHeight);
    this.unsure = new Layer(stack.layout.box[2], stack.layout.box[3]);
    const [red, green, blue] = stack.layout.colours.unsure.match(/\w\w/g).map((hex) => parseInt(hex, 16));
    this.unsureColours = palette((level) => [red, green, blue, 255 * Math.sqrt(level / 255)]);
  }

  // The rectangle of each slice that is shown. A montage takes the grid that gives the largest squares.
  tiles(view) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!view.montage) return [{ slice: view.slice, left: 0, top: 0, width, height }];
    const count = this.stack.slices;
    const side = (columns) => Math.min(width / columns, height / Math.ceil(count / columns));
    const slices = [...Array(count).keys()];
    const columns = slices.reduce((best, n) => (side(n + 1) > side(best) ? n + 1 : best), 1);
    const size = { width: width / columns, height: height / Math.ceil(count / columns) };
    return slices.map((slice) => ({
      slice,
      left: (slice % columns) * size.width,
      top: Math.floor(slice / columns) * size.height,
      ...size,
    }));
  }

  // From image pixels to the canvas.
  placement(view, tile) {
    const scale = magnification(view, tile);
    return new DOMMatrix()
      .translate(tile.left + tile.width / 2, tile.top + tile.height / 2)
      .rotate(90 * view.turns)
      .scale(scale, scale * this.stack.layout.aspect)
      .translate(-view.x, -view.y);
  }

  draw(view, state, cursor) {
    const { canvas, context } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.fillStyle = "#000";
    context.fillRect(0, 0, width, height);
    context.font = "12px sans-serif";
    const greys = palette((level) => {
      const grey = 255 * ((level - view.level) / view.window + 0.5);
      return [grey, grey, grey, 255];
    });
    const tiles = this.tiles(view);
    for (const tile of tiles) this.#drawTile(view, state, tile, greys);
    if (view.montage) return;
    this.#drawEdgeLetters(view, tiles[0]);
    if (cursor && view.tool === "brush") this.#drawBrush(view, tiles[0], cursor);
  }

  #drawTile(view, state, tile, greys) {
    const { context, stack } = this;
    const placement = this.placement(view, tile);
    const excluded = state.excluded.includes(tile.slice);
    const gap = view.montage ? 1 : 0;
    context.save();
    context.beginPath();
    context.rect(tile.left + gap, tile.top + gap, tile.width - 2 * gap, tile.height - 2 * gap);
    context.clip();
    context.save();
    context.transform(placement.a, placement.b, placement.c, placement.d, placement.e, placement.f);
    const { stride, box } = stack.layout;
    const grey = this.grey.coloured(stack.greyAt(tile.slice, view.frame), greys);
    const shift = (1 - stride) / 2;
    context.drawImage(grey, shift, shift, grey.width * stride, grey.height * stride);
    if (view.unsure && !excluded) {
      const unsure = this.unsure.coloured(stack.unsureAt(tile.slice, view.frame), this.unsureColours);
      context.drawImage(unsure, ...box);
    }
    context.restore();
    if (view.overlay !== "off" && !excluded) this.#drawContours(view, tile.slice, placement);
    const note = excluded ? " excluded" : state.flagged.includes(tile.slice) ? " check" : "";
    if (view.montage) this.#write(`${tile.slice + 1}${note}`, tile.left + 5, tile.top + 11, "left");
    context.restore();
  }

  #drawContours(view, slice, placement) {
    const { context, stack } = this;
    const paths = stack.contoursAt(slice, view.frame);
    context.lineWidth = view.montage ? 1.2 : 1.8;
    context.lineJoin = "round";
    context.globalAlpha = view.opacity * (view.overlay === "fill" ? FILL_OPACITY : 1);
    for (const label of [RV, MYOCARDIUM, LV]) {
      const path = new Path2D();
      path.addPath(paths[view.overlay][label], placement);
      context.fillStyle = context.strokeStyle = stack.layout.colours[label];
      if (view.overlay === "fill") context.fill(path, "evenodd");
      else context.stroke(path);
    }
    context.globalAlpha = 1;
  }

  #drawEdgeLetters({ turns }, { width, height }) {
    const places = [[width - 14, height / 2], [width / 2, height - 34], [14, height / 2], [width / 2, 34]];
    this.stack.layout.edges?.forEach((letters, n) => this.#write(letters, ...places[(n + turns) % 4], "center"));
  }

  #drawBrush(view, tile, cursor) {
    const { context } = this;
    context.beginPath();
    context.arc(cursor.x, cursor.y, view.radius * magnification(view, tile), 0, 2 * Math.PI);
    context.lineWidth = 1;
    context.strokeStyle = this.stack.layout.colours[view.label] ?? "#fff";
    context.stroke();
  }

  #write(text, x, y, textAlign) {
    Object.assign(this.context, { textAlign, textBaseline: "middle", lineWidth: 3, strokeStyle: "#000" });
    this.context.fillStyle = "#fff";
    this.context.strokeText(text, x, y);
    this.context.fillText(text, x, y);
  }
}

// `view.span` is how many pixel widths fit across the tile's shorter side.
function magnification(view, tile) {
  return Math.min(tile.width, tile.height) / view.span;
}

// One packed RGBA colour for each byte value.
function palette(colourOf) {
  const colours = new Uint8ClampedArray(4 * 256);
  for (let level = 0; level < 256; level++) colours.set(colourOf(level), 4 * level);
  return new Uint32Array(colours.buffer);
}

// An off-screen canvas that shows bytes through a palette.
class Layer {
  constructor(width, height) {
    this.canvas = Object.assign(document.createElement("canvas"), { width, height });
    this.context = this.canvas.getContext("2d");
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  coloured(levels, colours) {
    const pixels = this.pixels;
    for (let at = 0; at < levels.length; at++) pixels[at] = colours[levels[at]];
    this.context.putImageData(this.image, 0, 0);
    return this.canvas;
  }
}
