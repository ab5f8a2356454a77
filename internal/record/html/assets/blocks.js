// Each heap's blocks, as strips of their ranges.

const held = grey + "80";
const extentOf = r => r.atlas?.size ?? r.bytes;

function showBlocks(s) {
  if (($("blocks").hidden = !s.heaps.some(h => h.blocks))) return;
  const inBlock = new Map(s.blocks.map(b => [b.id, []]));
  for (const r of s.resources) inBlock.get(r.block)?.push(r);
  const rangesOf = (b, base = 0) => inBlock.get(b.id).map(r => ({ start: base + r.offset, r }));
  fill($("legend"), [...s.colors].slice(0, palette.length).map(([name, color]) => key(color, name || "(no category)")),
    key(held, s.resources.some(r => r.virtual?.sparse) ? "staging, tails, tiles" : "staging, tails"));

  fill($("heaps"), s.heaps.map((h, i) => {
    if (!h.blocks) return null;
    const blocks = s.blocks.filter(b => b.heap === i), dedicated = blocks.filter(b => b.dedicated);
    const shared = blocks.filter(b => !b.dedicated).sort((a, b) => b.size - a.size);
    let total = 0;
    const joined = dedicated.flatMap(b => rangesOf(b, (total += b.size) - b.size));
    return el("div",
      el("h3", `Heap ${i}, ${h.device_local ? "device-local" : "host"} `, el("span.dim", [
        `${size(h.used)} used of ${size(h.reserved)} in ${count(h.blocks, "block")}`, h.staging && `${size(h.staging)} staging`,
        `largest free range ${size(h.largest_free)}`, `fragmentation ${percent(h.fragmentation, 1)}`, `heap size ${size(h.size)}`,
      ].filter(Boolean).join(" · "))),
      some(shared, 12, b => strip(s, `Block ${b.id}` + (b.pool ? `, pool ${b.pool}` : ""), b.size, b.used, rangesOf(b))),
      dedicated.length > 0 && strip(s, count(dedicated.length, "dedicated block"), total, sum(dedicated, b => b.used), joined));
  }));
}

// A strip is drawn once it has a width, and again when that changes.
const strips = new ResizeObserver(entries => {
  for (const { target } of entries) target.isConnected ? target.draw() : strips.unobserve(target);
});

function strip(s, label, length, used, ranges) {
  ranges.sort((a, b) => a.start - b.start);
  const canvas = attrs(el("canvas"), { tabindex: 0, role: "img", "aria-label": `${label}: ${count(ranges.length, "resource")}` });
  canvas.draw = () => {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = 1;
    const g = canvas.getContext("2d"), scale = canvas.width / length;
    // A snapshot has no offsets for what is not a resource, so it can be placed only in a full block.
    g.fillStyle = held;
    if (used >= length) g.fillRect(0, 0, canvas.width, 1);
    let drawn = 0;
    for (const { start, r } of ranges) {
      const from = Math.round(start * scale), to = Math.max(Math.round((start + extentOf(r)) * scale), from + 1);
      if (to <= drawn) continue;
      g.fillStyle = s.colors.get(r.category);
      g.fillRect(from, 0, to - from - (to - from > 3 ? 1 : 0), 1);
      drawn = to;
    }
  };
  strips.observe(canvas);

  let at = -1;
  const about = ({ r }) => [...describe(r), `block ${r.block}, offset ${number(r.offset)}`];
  canvas.onpointermove = e => {
    const offset = e.offsetX / canvas.clientWidth * length, i = ranges.findLastIndex(range => range.start <= offset);
    const end = i < 0 ? 0 : ranges[i].start + extentOf(ranges[i].r);
    at = i >= 0 && offset <= end + length / canvas.clientWidth ? i : -1;
    tip(e.clientX, e.clientY, ...(at >= 0 ? about(ranges[at]) :
      [`${size((ranges[i + 1]?.start ?? length) - end)} with no resource`, (used < length ? "free, " : "") + "staging, mip tails, tiles, or awaiting a fence"]));
  };
  canvas.onpointerleave = hideTip;
  canvas.onclick = () => at >= 0 && reveal(ranges[at].r);
  canvas.onkeydown = e => {
    if (e.key === "Enter") canvas.onclick();
    const to = stepped(e, at, ranges.length, "ArrowLeft", "ArrowRight"), box = canvas.getBoundingClientRect();
    if (to !== undefined) tip(box.left + box.width * ranges[at = to].start / length - 14, box.bottom - 12, ...about(ranges[to]));
  };
  return el("div.block", el("span", label), canvas, el("span.num", size(used), el("span.dim", ` of ${size(length)}`)));
}
