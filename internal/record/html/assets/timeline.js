// Charts of use and of traffic, with one cursor. In the page of a trace they also choose the frame.

function svg(tag, values, ...children) {
  return fill(attrs(document.createElementNS("http://www.w3.org/2000/svg", tag), values), ...children);
}

// The sample to which the keys have moved the cursor of a page with no history, so that a refresh leaves it there.
let keyedFrame = null;

function showTimeline(s) {
  // The cursor moves over the stops. The samples have the transfers.
  const samples = s.timeline, stops = travel?.stops ?? samples, charts = $("charts");
  if (($("timeline").hidden = stops.length < 2)) return;
  // A watched program may load for long between frames, or have none.
  const when = s.run ? p => p.micros / 1000 : p => p.frame - (p.inside && p !== stops.at(-1) ? 0.5 : 0), label = s.run ? ms => `${number(ms)} ms` : number;
  const left = 68, right = charts.clientWidth - 6, first = when(stops[0]), last = when(stops.at(-1));
  const x = p => left + (right - left) * (when(p) - first) / (last - first || 1);
  const level = field => [stops, stops.map(p => p[field])];
  // Samples hold totals, and may span several frames.
  const rate = field => [samples, samples.map((p, i) => Math.max(p[field] - (samples[i - 1]?.[field] ?? 0), 0) / Math.max(p.frame - (samples[i - 1]?.frame ?? 0), 1))];
  const fullest = travel?.peak ?? stops.reduce((best, p, i) => p.vram > stops[best].vram ? i : best, 0);
  const marks = [], readouts = [];

  // outline keeps the highest value of each pixel's column, so that no spike is lost.
  function outline(points, values, y) {
    const columns = new Map();
    points.forEach((p, i) => columns.set(Math.round(x(p)), Math.max(columns.get(Math.round(x(p))) ?? 0, values[i])));
    return [...columns].map(([at, v]) => `${at},${y(v).toFixed(1)}`).join(" ");
  }

  function peakMark(y) {
    const p = stops[fullest], early = x(p) < (left + right) / 2;
    return [svg("circle", { class: "top", cx: x(p), cy: y(p.vram), r: 4 }),
      svg("text", { class: "top", x: x(p) + (early ? 8 : -8), y: Math.max(y(p.vram) - 5, 10), "text-anchor": early ? "start" : "end" }, `peak ${size(p.vram)}`)];
  }

  function chart(title, height, series, limit = 0) {
    const isUse = title === "Use";
    series = series.filter(([, , [, values]], i) => i === 0 || values.some(Boolean));
    // The first frame's uploads would flatten all that follows, so they may run off the chart.
    const [start, rest] = [[0, 1], [1]].map(span => highest(series, ([, , [, values]]) => highest(values.slice(...span), v => v)));
    const clipped = !isUse && rest > 0 && start > 2 * rest, peak = clipped ? rest : Math.max(start, rest);
    if (limit > 2 * peak) limit = 0; // it would flatten the curves
    const top = Math.max(peak, limit, 1), y = v => height - 5 - (height - (isUse ? 22 : 12)) * Math.min(v / top, 1.2);
    const rule = (v, kind) => svg("line", { x1: left, x2: right, y1: y(v), y2: y(v), class: kind });
    const upright = kind => svg("line", { y1: 2, y2: height - 5, class: kind });
    const mark = { band: svg("rect", { y: 2, height: height - 7, class: "band" }), hover: upright("hover"), cursor: upright("cursor") };
    marks.push(mark);
    return [
      el("div.legend", el("b", title), series.map(([name, color, [points, values]]) => {
        const value = el("span");
        readouts.push(i => fill(value, size(points === stops ? values[i] : values.at(points.findIndex(p => when(p) >= when(stops[i]))))));
        return key(color, el("span.dim", name + " "), value);
      }), limit > 0 && el("span.bad", "- - VRAM limit"), clipped && el("span.dim", `(${size(start)} at the start)`)),
      svg("svg", { height, "aria-hidden": true }, mark.band,
        (peak ? [0, top] : [0]).map(v => [rule(v, ""), svg("text", { x: left - 6, y: y(v) + 4, "text-anchor": "end" }, size(v))]),
        series.map(([, color, [at, values]]) => {
          const points = outline(at, values, y);
          return css(svg("g", {}, svg("polygon", { class: "area", points: `${x(at[0])},${y(0)} ${points} ${x(at.at(-1))},${y(0)}` }),
            svg("polyline", { class: "series", points })), { "--c": color });
        }), limit > 0 && rule(limit, "limit"), mark.hover, mark.cursor, isUse && stops[fullest].vram > 0 && peakMark(y)),
    ];
  }

  const rough = (last - first) / 6, unit = 10 ** Math.floor(Math.log10(Math.max(rough, 1)));
  const step = unit * [1, 2, 5, 10].find(m => m * unit >= rough);
  const ticks = Array.from({ length: 8 }, (_, i) => (Math.ceil(first / step) + i) * step).filter(t => t <= last - (!s.run && stops.at(-1).inside ? 1 : 0)); // the end is no frame
  const tickX = t => x({ frame: t, micros: 1000 * t }), totals = samples.at(-1);
  fill(charts,
    chart("Use", 96, [["VRAM", palette[0], level("vram")], ["RAM", palette[2], level("ram")]],
      s.budgets.find(b => b.name === "vram" && !b.category)?.limit),
    totals && (!s.run || totals.uploaded > 0) && chart("Transfers a frame", 48, [["uploaded", palette[1], rate("uploaded")], ["read back", palette[5], rate("read_back")], ["moved", palette[3], rate("moved")]]),
    totals?.evicted > 0 && chart("Evictions a frame", 48, [["evicted", palette[4], rate("evicted")]]),
    svg("svg", { height: 14, "aria-hidden": true },
      ticks.map(t => svg("text", { x: tickX(t), y: 10, "text-anchor": tickX(t) > right - 30 ? "end" : "middle" }, label(t)))));

  const nearest = to => stops.reduce((best, p, i) => Math.abs(x(p) - to) < Math.abs(x(stops[best]) - to) ? i : best, 0);
  const place = (line, i) => marks.forEach(m => attrs(m[line], { x1: x(stops[i]), x2: x(stops[i]) }));
  const view = {
    stops,
    // under returns the stop that a pointer is on. The peak draws it from a few pixels away.
    under(e) {
      const to = e.clientX - charts.getBoundingClientRect().left;
      return travel && Math.abs(x(stops[fullest]) - to) < 4 ? fullest : nearest(to);
    },
    point(i) {
      const p = stops[i];
      place("hover", i);
      for (const show of readouts) show(i);
      fill($("moment"), `${whenOf(s, p)}, at ${(p.micros / 1e6).toFixed(2)} s`, travel && i === fullest && ": the peak");
    },
    choose(i) {
      const p = stops[i];
      view.point(view.chosen = i);
      place("cursor", i);
      attrs(charts, {
        "aria-valuemin": first, "aria-valuemax": last, "aria-valuenow": when(p),
        "aria-valuetext": `${whenOf(s, p)}: VRAM ${size(p.vram)}, RAM ${size(p.ram)}`,
      });
    },
    shade(a, b) {
      const [from, to] = [a, b].map(i => i < 0 ? left : x(stops[i])).sort((p, q) => p - q);
      for (const m of marks) attrs(m.band, { x: from, width: to - from });
    },
  };
  charts.onpointermove = e => view.point(view.under(e));
  charts.onpointerleave = () => view.point(view.chosen);
  if (travel) return chooseFrames(charts, view);
  $("hint").hidden = false;
  update($("hint"), live ? "The timeline only reads out figures. " : "This page holds one moment. ", "To see any frame's resources, record a trace with ",
    el("code", s.run ? "resmgr run --trace run.trace" : "RESMGR_TRACE=run.trace"), ", and open it with ", el("code", "resmgr report run.trace -o run.html"), ".");
  if (document.activeElement !== charts) keyedFrame = null;
  const reached = stops.findIndex(p => p.frame >= s.frame), shown = s.run && !s.moment ? fullest : reached < 0 ? stops.length - 1 : reached;
  view.choose(keyedFrame ? nearest(x(keyedFrame)) : shown);
  charts.onkeydown = e => {
    view.choose(stepped(e, view.chosen, stops.length, "ArrowLeft", "ArrowRight") ?? view.chosen);
    keyedFrame = stops[view.chosen];
  };
}

// chooseFrames has the pointer and the keys choose a step of the history, or a range of them.
function chooseFrames(charts, view) {
  const { at, from } = travel;
  const settle = () => { view.choose(at); view.shade(from ?? at, at); };
  settle();
  let pressed = null;
  const anchorOf = e => Math.abs(e.clientX - pressed.x) < 4 ? null : pressed.at;
  charts.onpointerdown = e => {
    if (e.button !== 0) return;
    pressed = { at: view.under(e), x: e.clientX };
    charts.setPointerCapture(e.pointerId);
  };
  charts.onpointermove = e => {
    view.point(view.under(e));
    if (pressed && anchorOf(e) !== null) view.shade(pressed.at, view.under(e));
  };
  charts.onpointercancel = () => { pressed = null; settle(); };
  charts.onpointerup = e => {
    if (!pressed) return;
    travel.anchor = anchorOf(e) ?? (e.shiftKey ? at : null);
    if (travel.anchor !== null) goTo(view.under(e), travel.anchor);
    else if (pressed.at === travel.peak) goToPeak();
    else goTo(pressed.at);
  };
  charts.onkeydown = e => {
    if (e.key.toLowerCase() === "p" && !e.ctrlKey && !e.metaKey) return goToPeak();
    if (e.key === "Escape") return goTo(at);
    // Shift moves the end of a range that is not its anchor, as it does in text.
    const backwards = e.shiftKey && from !== null && travel.anchor === at;
    const to = stepped(e, backwards ? Math.max(from, 0) : at, view.stops.length, "ArrowLeft", "ArrowRight");
    const late = e.repeat && performance.now() - e.timeStamp > 50; // a key that is held must not run ahead of the page
    if (to === undefined || late) return;
    travel.anchor = !e.shiftKey ? null : backwards ? at : from ?? at;
    goTo(to, travel.anchor);
  };
}
