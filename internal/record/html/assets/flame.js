// The flame graph: callers above what they call, and at the bottom the lines that made the resources.
// A call is {name, parent, depth, stacks, bytes, count}, and gets its callees when it is first drawn.

const callHeight = 21, leastCall = 4; // pixels
const mostDepth = 64; // below the call that is zoomed to

// callsOf gives a stack's functions, outermost first, and then its line.
function callsOf(stack) {
  if (!stack?.length) return ["(no stack)"];
  const [{ file, line }] = stack;
  return [...stack.map(f => f.func || f.file).reverse(), ...(stack[0].func || line ? [line ? `${file}:${line}` : file] : [])];
}

const call = (name, stacks, parent, depth) =>
  ({ name, stacks, parent, depth, bytes: sum(stacks, t => t.bytes), count: sum(stacks, t => t.count) });

// Callees are in the order of their names, so that they keep their places from one snapshot to the next.
const calleesOf = c => c.callees ??= [...Map.groupBy(c.stacks.filter(t => t.calls.length > c.depth), t => t.calls[c.depth])]
  .sort(([a], [b]) => a < b ? -1 : 1).map(([name, stacks]) => call(name, stacks, c, c.depth + 1));

// gatherCalls makes one call of some of a call's callees. Its step is their names.
function gatherCalls(c, callees) {
  const gathered = call(`${number(callees.length)} smaller`, callees.flatMap(callee => callee.stacks), c, c.depth);
  return Object.assign(gathered, { step: callees.map(callee => callee.name) });
}

// drawnCallees gathers the callees that are too narrow to see, by sixteenths if all are.
function drawnCallees(c, scale) {
  const all = calleesOf(c).filter(callee => callee.bytes), { true: wide = [], false: thin = [] } = Object.groupBy(all, callee => callee.bytes * scale >= leastCall);
  if (thin.length < 2) return all;
  const each = wide.length || c.bytes * scale < 64 * leastCall ? thin.length : Math.ceil(thin.length / 16);
  for (let i = 0; i < thin.length; i += each) wide.push(gatherCalls(c, thin.slice(i, i + each)));
  return wide;
}

// A call's colour follows from its name. A package's path is left out of its label.
const callColor = c => c.step || !c.parent ? grey : palette[[...c.name.slice(-40)].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 9973, 0) % palette.length];
const callLabel = c => nameOf(c.name).replace(/^[^\s(<[]*[\\/]/, "");

// showFlame draws resources by stack. It returns the indices of the stacks that it is zoomed to, if it is.
function showFlame(s, resources) {
  if (($("stacks").hidden = !s.bytes || !s.stacks.some(stack => stack?.length))) return null;
  const graph = $("flame"), root = call("All", [...Map.groupBy(resources, r => r.stack)].map(([index, items]) =>
    ({ index, calls: callsOf(s.stacks[index]), bytes: sum(items, r => r.bytes), count: tally(items) })), null, 0);
  let current = root;
  for (const step of scope.calls) {
    const names = new Set([step].flat()), found = calleesOf(current).filter(c => names.has(c.name));
    if (!found.length) break;
    current = Array.isArray(step) ? gatherCalls(current, found) : found[0];
  }

  const bars = [], trail = trailOf(current), scale = graph.clientWidth / (current.bytes || 1);
  const about = c => [nameOf(c.name), `${size(c.bytes)} in ${count(c.count, "resource")}, ${percent(c.bytes, root.bytes)} of all`];
  const pathOf = c => trailOf(c).slice(1).map(p => p.step ?? p.name);
  function draw(c, row, x, width) {
    const label = callLabel(c), above = row < trail.length - 1;
    const bar = el(above ? "button.call.caller" : "button.call", width > 28 && [c.step ? el("span.start", label) : ending(label), width > 7 * label.length + 80 && el("span.dim", size(c.bytes))]);
    attrs(bar, { "aria-label": about(c).join(", "), tabindex: c === current ? 0 : -1 });
    css(bar, { left: x + "px", top: row * callHeight + "px", width: width + "px", "--c": callColor(c) });
    c.path = (c.parent?.path ?? "") + "\n" + (c.step ? "" : c.name);
    bars.push(Object.assign(keyed(c.path, bar), { call: c, row }));
    if (above || c.step && c !== current || row >= trail.length + mostDepth) return;
    for (const callee of drawnCallees(c, scale)) {
      if (callee.bytes * scale >= 1 || c === current) draw(callee, row + 1, x, callee.bytes * scale);
      x += callee.bytes * scale;
    }
  }
  trail.forEach((c, row) => draw(c, row, 0, graph.clientWidth));
  css(update(graph, bars), { height: (highest(bars, bar => bar.row) + 1) * callHeight + "px" });
  update($("called"), current !== root && `${callLabel(current)}: `, `${size(current.bytes)} in ${count(current.count, "resource")}`);

  const zoom = c => narrow({ calls: pathOf(c) });
  graph.onclick = e => {
    const c = e.target.closest(".call")?.call;
    if (c && c !== current) zoom(c);
    if (c && (c === current || !calleesOf(c).length)) goToRows();
  };
  graph.onkeydown = e => {
    const from = e.target.call, all = [...graph.children], row = all.filter(bar => bar.row === e.target.row);
    if ((e.key === "Escape" || e.key === "Backspace") && current.parent) return zoom(current.parent);
    let to = row[stepped(e, row.indexOf(e.target), row.length, "ArrowLeft", "ArrowRight")];
    if (e.key === "ArrowUp") to = all.find(bar => bar.call === from.parent) ?? e.target;
    if (e.key === "ArrowDown") to = all.filter(bar => bar.call.parent === from).sort((a, b) => b.call.bytes - a.call.bytes)[0] ?? e.target;
    if (!to) return;
    e.preventDefault();
    focusCell(to, ...about(to.call));
  };
  graph.onpointermove = e => {
    const c = e.target.closest(".call")?.call;
    if (c) tip(e.clientX, e.clientY, ...about(c));
    else hideTip();
  };
  graph.onpointerleave = hideTip;
  $("to-rows").onclick = goToRows;
  return current === root ? null : new Set(current.stacks.map(t => t.index));
}
