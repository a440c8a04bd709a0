// The study's images and labels, as payload.py packs them.

function unpack(bytes) {
  let end = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(4, end)));
  return { ...header, parts: header.lengths.map((length) => bytes.subarray(end, (end += length))) };
}

async function inflate(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

class Stack {
  static async from(layout, [grey, labels, unsure]) {
    return new Stack(layout, grey, await inflate(labels), await inflate(unsure));
  }

  constructor(layout, grey, labels, unsure) {
    [this.width, this.height, this.slices, this.frames] = layout.shape;
    this.greyWidth = Math.ceil(this.width / layout.stride);
    this.greyHeight = Math.ceil(this.height / layout.stride);
    Object.assign(this, { layout, grey, labels, unsure, strokes: [], images: new Map() });
  }

  #part(array, size, slice, frame) {
    const start = (frame * this.slices + slice) * size;
    return array.subarray(start, start + size);
  }

  greyAt(slice, frame) {
    return this.#part(this.grey, this.greyWidth * this.greyHeight, slice, frame);
  }

  unsureAt(slice, frame) {
    return this.#part(this.unsure, this.layout.box[2] * this.layout.box[3], slice, frame);
  }

  // One image's labels on the whole grid, with its strokes painted in.
  labelsAt(slice, frame) {
    const [left, top, width, height] = this.layout.box;
    const boxed = this.#part(this.labels, width * height, slice, frame);
    const labels = new Uint8Array(this.width * this.height);
    for (let y = 0; y < height; y++) {
      labels.set(boxed.subarray(y * width, (y + 1) * width), (top + y) * this.width + left);
    }
    for (const stroke of this.strokes) {
      if (stroke.slice !== slice || stroke.frame !== frame) continue;
      for (const [x, y] of stroke.pixels) labels[y * this.width + x] = stroke.label;
    }
    return labels;
  }

  contoursAt(slice, frame) {
    const key = `${slice},${frame}`;
    if (!this.images.has(key)) this.images.set(key, contoursOf(this.labelsAt(slice, frame), this.width));
    return this.images.get(key);
  }

  setStrokes(strokes) {
    for (const { slice, frame } of [...this.strokes, ...strokes]) this.images.delete(`${slice},${frame}`);
    this.strokes = strokes;
  }
}
