// Natural Earth's land and lakes, in the format that shore/make_coastline.py describes, as rings on a Mercator chart.

const FORMAT = 1;
const LAST_LATITUDE = 85;

/** Degrees of longitude southward from the equator, so that both axes have one scale. */
export function mercator(lat) {
  const clamped = Math.max(-LAST_LATITUDE, Math.min(LAST_LATITUDE, lat));
  return (-Math.asinh(Math.tan((clamped * Math.PI) / 180)) * 180) / Math.PI;
}

export function latitudeAt(y) {
  return (Math.atan(Math.sinh((-y * Math.PI) / 180)) * 180) / Math.PI;
}

export async function loadCoastline() {
  const packed = (await fetch("/static/coastline.bin")).body;
  const bytes = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const [format, perDegree, count] = new Int32Array(bytes, 0, 3);
  if (format !== FORMAT) throw new Error(`The coastline has format ${format}`);
  const heads = new Int32Array(bytes, 12, 3 * count);
  const steps = new Int8Array(bytes, 12 + heads.byteLength);
  const northward = steps.subarray(steps.length / 2);
  const rings = [];
  for (let number = 0, step = 0; number < count; number++) {
    let [length, east, north] = heads.subarray(3 * number);
    const xs = new Float32Array(length), ys = new Float32Array(length);
    for (let point = 0; point < length; point++, step++) {
      xs[point] = (east += steps[step]) / perDegree;
      ys[point] = mercator((north += northward[step]) / perDegree);
    }
    rings.push({ xs, ys, ...bounds(xs, ys) });
  }
  return rings;
}

export function bounds(xs, ys) {
  const least = (a, b) => Math.min(a, b), most = (a, b) => Math.max(a, b);
  return { left: xs.reduce(least), right: xs.reduce(most), top: ys.reduce(least), bottom: ys.reduce(most) };
}

/** Add the visible rings to the context's path, leaving out detail finer than a pixel or beyond the edges. */
export function traceCoastline(context, rings, view) {
  const { scale, width, height } = view;
  const left = view.x - width / 2 / scale, top = view.y - height / 2 / scale;
  for (const ring of rings) {
    const tiny = (ring.right - ring.left + ring.bottom - ring.top) * scale < 2;
    if (tiny || ring.bottom < top || ring.top > top + height / scale) continue;
    for (let turn = Math.ceil((left - ring.right) / 360) * 360; ring.left + turn < left + width / scale; turn += 360) {
      traceRing(context, ring, left - turn, top, view);
    }
  }
}

function traceRing(context, { xs, ys }, left, top, { scale, width, height }) {
  const side = (x, y) => (x < -2) | ((x > width + 2) << 1) | ((y < -2) << 2) | ((y > height + 2) << 3);
  let lastX = (xs[0] - left) * scale, lastY = (ys[0] - top) * scale;
  context.moveTo(lastX, lastY);
  for (let point = 1; point < xs.length; point++) {
    const x = (xs[point] - left) * scale, y = (ys[point] - top) * scale;
    const next = (point + 1) % xs.length;
    const unseen = side(lastX, lastY) & side(x, y) & side((xs[next] - left) * scale, (ys[next] - top) * scale);
    if (!unseen && Math.abs(x - lastX) + Math.abs(y - lastY) > 1.2) context.lineTo((lastX = x), (lastY = y));
  }
  context.closePath();
}
