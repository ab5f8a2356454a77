// Charts of use and of traffic, with one cursor.

function svg(tag, values, ...children) {
  return fill(attrs(document.createElementNS("http://www.w3.org/2000/svg", tag), values), ...children);
}

function showTimeline(s) {
  const samples = s.timeline, charts = $("charts");
  if (($("timeline").hidden = samples.length < 2)) return;
  // A watched program may load for long between frames, or have none.
  const when = s.run ? p => p.micros / 1000 : p => p.frame, label = s.run ? ms => `${number(ms)} ms` : number;
  const left = 68, right = charts.clientWidth - 4, first = when(samples[0]), last = when(samples.at(-1));
  const x = frame => left + (right - left) * (frame - first) / (last - first || 1);
  const level = field => samples.map(p => p[field]);
  // Samples hold totals, and may span several frames.
  const rate = field => samples.map((p, i) => Math.max(p[field] - (samples[i - 1]?.[field] ?? 0), 0) / Math.max(p.frame - (samples[i - 1]?.frame ?? 0), 1));
  const cursors = [], readouts = [];

  function chart(title, height, series, limit = 0) {
    series = series.filter(([, , values], i) => i === 0 || values.some(Boolean));
    // The first frame's loading would flatten all that follows, so it may run off the chart.
    const [start, rest] = [[0, 1], [1]].map(span => highest(series, ([, , values]) => highest(values.slice(...span), v => v)));
    const clipped = !(s.run && title === "Use") && rest > 0 && start > 2 * rest, peak = clipped ? rest : Math.max(start, rest);
    if (limit > 2 * peak) limit = 0; // it would flatten the curves
    const top = Math.max(peak, limit, 1), y = v => height - 5 - (height - 12) * Math.min(v / top, 1.2);
    const rule = (v, kind) => svg("line", { x1: left, x2: right, y1: y(v), y2: y(v), class: kind });
    cursors.push(svg("line", { y1: 2, y2: height - 5, class: "cursor" }));
    return [
      el("div.legend", el("b", title), series.map(([name, color, values]) => {
        const value = el("span");
        readouts.push(i => fill(value, size(values[i])));
        return key(color, el("span.dim", name + " "), value);
      }), limit > 0 && el("span.bad", "- - VRAM limit"), clipped && el("span.dim", `(${size(start)} at the start)`)),
      svg("svg", { height, "aria-hidden": true },
        (peak ? [0, top] : [0]).map(v => [rule(v, ""), svg("text", { x: left - 6, y: y(v) + 4, "text-anchor": "end" }, size(v))]),
        series.map(([, color, values]) => {
          const points = values.map((v, i) => `${x(when(samples[i])).toFixed(1)},${y(v).toFixed(1)}`).join(" ");
          return css(svg("g", {}, svg("polygon", { class: "area", points: `${left},${y(0)} ${points} ${right},${y(0)}` }),
            svg("polyline", { class: "series", points })), { "--c": color });
        }), limit > 0 && rule(limit, "limit"), cursors.at(-1)),
    ];
  }

  const rough = (last - first) / 6, unit = 10 ** Math.floor(Math.log10(Math.max(rough, 1)));
  const step = unit * [1, 2, 5, 10].find(m => m * unit >= rough);
  const ticks = Array.from({ length: 8 }, (_, i) => (Math.ceil(first / step) + i) * step).filter(frame => frame <= last);
  fill(charts,
    chart("Use", 76, [["VRAM", palette[0], level("vram")], ["RAM", palette[2], level("ram")]],
      s.budgets.find(b => b.name === "vram" && !b.category)?.limit),
    (!s.run || samples.at(-1).uploaded > 0) && chart("Transfers a frame", 48, [["uploaded", palette[1], rate("uploaded")], ["read back", palette[5], rate("read_back")], ["moved", palette[3], rate("moved")]]),
    samples.at(-1).evicted > 0 && chart("Evictions a frame", 48, [["evicted", palette[4], rate("evicted")]]),
    svg("svg", { height: 14, "aria-hidden": true },
      ticks.map(frame => svg("text", { x: x(frame), y: 10, "text-anchor": x(frame) > right - 30 ? "end" : "middle" }, label(frame)))));

  const nearest = frame => samples.reduce((best, p, i) => Math.abs(when(p) - frame) < Math.abs(when(samples[best]) - frame) ? i : best, 0);
  const shown = s.run ? samples.reduce((best, p, i) => p.vram > samples[best].vram ? i : best, 0) : nearest(s.frame);
  let at;
  function point(i) {
    const p = samples[at = i];
    for (const c of cursors) attrs(c, { x1: x(when(p)), x2: x(when(p)) });
    for (const show of readouts) show(i);
    fill($("moment"), `frame ${number(p.frame)}, at ${(p.micros / 1e6).toFixed(2)} s`);
    attrs(charts, {
      "aria-valuemin": first, "aria-valuemax": last, "aria-valuenow": when(p),
      "aria-valuetext": `frame ${p.frame}: VRAM ${size(p.vram)}, RAM ${size(p.ram)}`,
    });
  }
  charts.onpointermove = e => point(nearest(first + (last - first) * (e.clientX - charts.getBoundingClientRect().left - left) / (right - left)));
  charts.onpointerleave = () => point(shown);
  charts.onkeydown = e => point(stepped(e, at, samples.length, "ArrowLeft", "ArrowRight") ?? at);
  point(shown);
}
