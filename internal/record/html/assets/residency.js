// The residency map of a virtual texture: the finest level that is resident at each place of one layer.

// Warm is fine and cool is coarse. Lightness alternates, so that neighbours differ without their hue too.
const levelColors = ["#e5484d", "#f5a623", "#3f9e4d", "#5fd0c5", "#3b74d9", "#b79cf2", "#a3448f", "#e8a9c0", "#8a6d4b", "#c2c96a"];
const levelColor = level => levelColors[level] ?? grey;
const mapSide = 512; // in CSS pixels, as in page.css
const residency = { name: null, layer: 0 }; // outlasts a refresh

// rowRuns gives, for each layer that has any, a level's resident tiles as runs within one row.
function rowRuns({ columns, rows, runs }, layers) {
  const byLayer = new Map(), lengths = runs.split(" ").map(Number);
  const tiles = Math.min(columns * rows * layers, 2 ** 27); // no texture has more
  for (let i = 0, end = 0; i + 1 < lengths.length && columns >= 1; i += 2) {
    let at = end + lengths[i];
    end = Math.min(at + lengths[i + 1], tiles);
    while (at >= 0 && at < end) {
      const x = at % columns, row = (at - x) / columns, layer = Math.floor(row / rows), length = Math.min(end - at, columns - x);
      if (!byLayer.has(layer)) byLayer.set(layer, []);
      byLayer.get(layer).push({ x, y: row % rows, length });
      at += length;
    }
  }
  return byLayer;
}

const tilesIn = runs => sum(runs ?? [], run => run.length);

function residencyOf(r) {
  const v = r.virtual, levels = v.levels ?? [], byLevel = r.runs ??= levels.map(l => rowRuns(l, r.layers));
  const inLayer = layer => sum(byLevel, runs => tilesIn(runs.get(layer)));
  const counts = new Map([...new Set(byLevel.flatMap(runs => [...runs.keys()]))].map(layer => [layer, inLayer(layer)]));
  const fullest = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a) || a - b).slice(0, 5);
  if (residency.name !== r.name || residency.layer >= r.layers) Object.assign(residency, { name: r.name, layer: fullest[0] ?? 0 });
  const scale = mapSide * devicePixelRatio / Math.max(r.width, r.height, 1);
  const canvas = attrs(el("canvas"), { role: "img", width: Math.ceil(Math.max(r.width * scale, 8)), height: Math.ceil(Math.max(r.height * scale, 8)) });
  const legend = el("div.rungs"), shown = () => byLevel.map(runs => runs.get(residency.layer) ?? []);
  // tileSize is the part of the texture's width and height that a tile of a level covers.
  const tileSize = level => [v.tile_width / Math.max(r.width >> level, 1), v.tile_height / Math.max(r.height >> level, 1)];

  const draw = () => {
    const g = canvas.getContext("2d"), runs = shown();
    g.clearRect(0, 0, canvas.width, canvas.height);
    for (let level = levels.length - 1; level >= 0; level--) {
      const [across, down] = tileSize(level), w = across * canvas.width, h = down * canvas.height;
      g.fillStyle = levelColor(level);
      for (const { x, y, length } of runs[level]) {
        const left = Math.floor(x * w), top = Math.floor(y * h);
        g.fillRect(left, top, Math.max(Math.floor((x + length) * w) - left, 1), Math.max(Math.floor((y + 1) * h) - top, 1));
      }
    }
    attrs(canvas, { "aria-label": `Residency of layer ${residency.layer}: ${count(counts.get(residency.layer) ?? 0, "tile")}` });
    fill(legend, levels.map((l, level) => [key(levelColor(level), `Level ${level}`),
      el("span.num", number(tilesIn(runs[level])), el("span.dim", ` of ${number(l.columns * l.rows)}`))]),
    key("var(--well)", "Tail only"));
  };
  canvas.onpointermove = e => {
    const u = e.offsetX / canvas.clientWidth, w = e.offsetY / canvas.clientHeight;
    const finest = shown().findIndex((runs, level) => {
      const [across, down] = tileSize(level), column = Math.floor(u / across), row = Math.floor(w / down);
      return runs.some(({ x, y, length }) => y === row && x <= column && column < x + length);
    });
    tip(e.clientX, e.clientY, finest < 0 ? "Tail only" : `Level ${finest}`, `near texel ${number(Math.round(u * r.width))}, ${number(Math.round(w * r.height))}`);
  };
  canvas.onpointerleave = hideTip;

  const layer = attrs(el("input"), { id: "layer", type: "number", min: 0, max: r.layers - 1, value: residency.layer });
  layer.oninput = () => { residency.layer = clamp(Math.floor(layer.valueAsNumber) || 0, 0, r.layers - 1); draw(); };
  if (document.activeElement?.id === "layer") queueMicrotask(() => layer.focus({ preventScroll: true })); // a refresh replaces it
  const chooser = r.layers > 1 && [el("label", "Layer ", layer), fullest.length > 0 && el("p.dim", `Fullest layers: ${fullest.join(", ")}`)];
  draw();
  const missing = sum(levels, l => l.missing);
  return [
    el("p.tiles", `Virtual, ${v.sparse ? "bound sparsely" : "in the atlas"}: ${size(r.bytes)} of ${size(r.content)} are resident, `,
      `in ${count(sum(levels, l => l.resident), "tile")} of ${v.tile_width}×${v.tile_height} texels and the tail.`,
      missing > 0 && el("span.warn", ` ${count(missing, "more tile")} ${missing === 1 ? "is" : "are"} wanted.`)),
    Object.assign(el("div.residency", canvas, el("div", chooser, el("p.dim", "Resident tiles, finest on top"), legend)), { whole: true }),
  ];
}

const atlasOf = ({ atlas }) => el("p.tiles", `An atlas of ${size(atlas.size)}, with ${number(atlas.free_slots)} of its ${count(atlas.slots, "slot")} free. `,
  "The size above is that of the free slots; the others count for the virtual textures that hold them.");
