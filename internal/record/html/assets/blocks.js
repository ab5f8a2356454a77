// Each heap's blocks, as strips of their ranges. The selected row's range is marked.

const held = grey + "80";
const extentOf = r => r.atlas?.size ?? r.bytes;
const blockName = b => `block ${b.id}` + (b.dedicated ? ", dedicated" : "") + (b.pool ? `, pool ${nameOf(b.pool)}` : "");
// blockMap has the blocks of the snapshot that is shown, and what is in each, by id.
const blockMap = { s: null, blocks: new Map(), tenants: new Map() };

// rangeName says where in its block a resource is.
function rangeName(r) {
  const b = blockMap.blocks.get(r.block) ?? { id: r.block };
  return blockName(b) + (b.dedicated && !r.offset ? "" : `, offset ${number(r.offset)}`);
}

function showBlocks(s) {
  Object.assign(blockMap, { s, blocks: new Map(s.blocks.map(b => [b.id, b])), tenants: Map.groupBy(s.resources, r => r.block) });
  $("blocks").hidden = !s.heaps.some(h => h.blocks);
  update($("legend"), [...s.colors].slice(0, palette.length).map(([name, color]) => key(color, nameOf(name || "(no category)"))),
    key(held, s.resources.some(r => r.virtual?.sparse) ? "staging, tails, tiles" : "staging, tails"));
}

// drawHeaps follows showBlocks, and each change of the selection.
function drawHeaps(selected) {
  const { s } = blockMap, home = blockMap.blocks.get(selected?.block);
  update($("heaps"), s.heaps.map((h, i) => {
    if (!h.blocks) return null;
    const blocks = s.blocks.filter(b => b.heap === i), dedicated = blocks.filter(b => b.dedicated);
    const shared = blocks.filter(b => !b.dedicated).sort((a, b) => b.size - a.size);
    // A block that is folded away takes the last place while it holds the selection, so that nothing below moves.
    const name = `heap ${i}`, last = Math.max(12, unfolded.get(name) ?? 0) - 1, at = shared.indexOf(home);
    if (at > last) shared.splice(last, 0, ...shared.splice(at, 1));
    return keyed(name, el("div",
      el("h3", `Heap ${i}, ${h.device_local ? "device-local" : "host"} `, el("span.dim", [
        `${size(h.used)} used of ${size(h.reserved)} in ${count(h.blocks, "block")}`, h.staging && `${size(h.staging)} staging`,
        `largest free range ${size(h.largest_free)}`, `fragmentation ${percent(h.fragmentation, 1)}`, `heap size ${size(h.size)}`,
      ].filter(Boolean).join(" · "))),
      some(shared, 12, b => keyed(b.id, strip(s, blockName(b), [b], selected)), name),
      dedicated.length > 0 && keyed("dedicated", strip(s,
        dedicated.length === 1 ? blockName(dedicated[0]) :
          dedicated.includes(home) ? `block ${home.id}, of ${number(dedicated.length)} dedicated` : count(dedicated.length, "dedicated block"),
        dedicated, selected))));
  }));
  for (const canvas of $("heaps").querySelectorAll("canvas")) paintStrip(canvas);
}

// A strip is painted once it has a width, and again when that changes.
const strips = new ResizeObserver(entries => {
  for (const { target } of entries) target.isConnected ? paintStrip(target) : strips.unobserve(target);
});

// rangesOf gives the resources of blocks that lie end to end, in order.
function rangesOf({ spans }) {
  const ranges = [];
  for (const { b, start } of spans) for (const r of blockMap.tenants.get(b.id) ?? []) ranges.push({ start: start + r.offset, r });
  return ranges.sort((a, b) => a.start - b.start);
}

function paintStrip(canvas) {
  const { s, spans, length } = canvas.strip, width = Math.round(canvas.clientWidth * devicePixelRatio);
  if (canvas.painted === s && canvas.width === width) return;
  Object.assign(canvas, { painted: s, width, height: canvas.clientHeight * devicePixelRatio });
  const g = canvas.getContext("2d"), scale = width / length;
  const box = (from, to) => g.fillRect(from, 0, to - from - (to - from > 3 ? 1 : 0), canvas.height);
  // A snapshot has no offsets for what is not a resource, so it can be placed only in a full or a dedicated block.
  g.fillStyle = held;
  for (const { b, start } of spans) if (b.dedicated || b.used >= b.size) box(Math.round(start * scale), Math.round((start + b.used) * scale));
  let drawn = 0;
  for (const { start, r } of rangesOf(canvas.strip)) {
    const from = Math.round(start * scale), to = Math.max(Math.round((start + extentOf(r)) * scale), from + 1);
    if (to <= drawn) continue;
    g.fillStyle = s.colors.get(r.category);
    box(from, drawn = to);
  }
  Object.assign(g, { font: `${11 * devicePixelRatio}px sans-serif`, textAlign: "center", textBaseline: "middle" });
  for (const { b, start } of spans) {
    const fits = b.size * scale > (7 * String(b.id).length + 4) * devicePixelRatio;
    g.fillStyle = 2 * b.used > b.size ? "#000" : grey; // the bare strip has the theme's colour
    if (b.dedicated && fits) g.fillText(b.id, (start + b.size / 2) * scale, canvas.height / 2 + 1);
  }
}

function strip(s, label, blocks, selected) {
  let length = 0;
  const spans = blocks.map(b => ({ b, start: (length += b.size) - b.size })), shown = { s, spans, length };
  const home = spans.find(({ b }) => b.id === selected?.block);
  const tenants = sum(blocks, b => blockMap.tenants.get(b.id)?.length ?? 0);
  const canvas = attrs(el("canvas"), { tabindex: 0, role: "img", "aria-label": `${label}: ${count(tenants, "resource")}` });
  canvas.strip = shown;
  queueMicrotask(() => canvas.isConnected && strips.observe(canvas));

  let sorted;
  const ranges = () => sorted ??= rangesOf(shown), about = r => [...describe(r), rangeName(r)];
  // pointed gives the resource under the pointer, or else what to say of the gap there.
  function pointed(e) {
    const pixel = length / e.target.clientWidth, offset = e.offsetX * pixel, i = ranges().findLastIndex(range => range.start <= offset);
    const end = i < 0 ? 0 : ranges()[i].start + extentOf(ranges()[i].r);
    if (i >= 0 && offset <= end + pixel) return { r: ranges()[i].r };
    const { b, start } = spans.findLast(span => span.start <= offset) ?? spans[0];
    const gap = Math.min(ranges()[i + 1]?.start ?? length, start + b.size) - Math.max(end, start);
    return { gap: [`${size(gap)} with no ${s.resources.some(r => r.members) ? "listed " : ""}resource in ${blockName(b)}`, (b.used < b.size ? "free, " : "") + "staging, mip tails, tiles, or awaiting a fence"] };
  }
  canvas.onpointermove = e => {
    const { r, gap } = pointed(e);
    tip(e.clientX, e.clientY, ...gap ?? about(r));
  };
  canvas.onpointerleave = hideTip;
  canvas.onclick = e => {
    const { r } = pointed(e);
    if (r) reveal(r);
  };
  // The keys' cursor is kept on the canvas, which outlasts the snapshot.
  canvas.onkeydown = e => {
    const cursor = counterpart(s, e.target.cursor) ?? selected, at = ranges().findIndex(({ r }) => r === cursor);
    if (e.key === "Enter" && at >= 0) return reveal(ranges()[at].r);
    const to = ranges()[stepped(e, at, ranges().length, "ArrowLeft", "ArrowRight")], box = e.target.getBoundingClientRect();
    if (to) tip(box.left + box.width * to.start / length - 14, box.bottom - 12, ...about(e.target.cursor = to.r));
  };
  const share = bytes => `${100 * bytes / length}%`;
  const mark = home && css(el("i.mark"), { left: share(home.start + selected.offset), width: share(extentOf(selected)) });
  return el(home ? "div.block.home" : "div.block", el("span", label), el("div.strip", canvas, mark),
    el("span.num", size(sum(blocks, b => b.used)), el("span.dim", ` of ${size(length)}`)));
}

// goToRange goes from the selected row to its mark.
function goToRange() {
  const canvas = $("heaps").querySelector(".home canvas");
  if (!canvas) return;
  canvas.cursor = null;
  canvas.focus({ preventScroll: true });
  canvas.scrollIntoView({ block: "center" });
}
