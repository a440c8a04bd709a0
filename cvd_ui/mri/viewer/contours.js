// Smooth outlines of one image's labels, in pixel coordinates.

const [RV, MYOCARDIUM, LV] = [1, 2, 3];

// For each label the path to draw as its contour and the path to fill, and its number of pixels.
function contoursOf(labels, width) {
  const counts = [0, 0, 0, 0];
  const filled = [];
  for (let at = 0; at < labels.length; at++) {
    if (labels[at]) counts[labels[at]]++, filled.push(at);
  }
  const around = (inside) => outline(filled, width, (at) => inside(labels[at]));
  const rv = around((label) => label === RV);
  const epicardium = around((label) => label >= MYOCARDIUM);
  const endocardium = around((label) => label === LV);
  const wall = new Path2D(epicardium);
  wall.addPath(endocardium);
  return {
    counts,
    contour: { [RV]: rv, [MYOCARDIUM]: epicardium, [LV]: endocardium },
    fill: { [RV]: rv, [MYOCARDIUM]: wall, [LV]: endocardium },
  };
}

// The pixel edges between inside and outside, clockwise, as a map from each corner to the next corners.
function borderEdges(filled, width, inside) {
  const edges = new Map();
  const add = (from, to) => edges.set(from, [...(edges.get(from) ?? []), to]);
  for (const at of filled) {
    if (!inside(at)) continue;
    const x = at % width;
    const upper = at + (at - x) / width;
    const lower = upper + width + 1;
    if (!inside(at - width)) add(upper, upper + 1);
    if (x === width - 1 || !inside(at + 1)) add(upper + 1, lower + 1);
    if (!inside(at + width)) add(lower + 1, lower);
    if (x === 0 || !inside(at - 1)) add(lower, upper);
  }
  return edges;
}

function outline(filled, width, inside) {
  const edges = borderEdges(filled, width, inside);
  const path = new Path2D();
  for (const [start, onward] of edges) {
    while (onward.length) {
      const loop = [];
      let corner = start;
      do {
        loop.push([corner % (width + 1), Math.floor(corner / (width + 1))]);
        corner = edges.get(corner).pop();
      } while (corner !== start);
      smoothed(loop).forEach(([x, y], n) => (n ? path.lineTo(x, y) : path.moveTo(x, y)));
      path.closePath();
    }
  }
  return path;
}

// Averaging neighbours takes out the staircase. A small loop gets one pass, as more would shrink it away.
function smoothed(loop) {
  for (let passes = loop.length > 24 ? 5 : 1; passes > 0; passes--) {
    loop = loop.map(([x, y], n, all) => {
      const [nextX, nextY] = all[(n + 1) % all.length];
      return [(x + nextX) / 2, (y + nextY) / 2];
    });
  }
  return loop;
}
