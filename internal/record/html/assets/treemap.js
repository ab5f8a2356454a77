// The treemap. A node is {label, items, bytes}, and gets its children when it is
// first drawn. Its cut is how much of its items' names its ancestors have used.

const leastCell = 260; // square pixels

const node = (label, items, parent, more) => ({ label, items, parent, bytes: sum(items, r => r.bytes), ...more });

// A scene is a folder of its parts. This gives the end of a name's next folder, or 0.
const folderEnd = (name, from) => (name.indexOf("/", from) + 1) || (name.indexOf("#", from) + 1);
const allHave = (items, part, at) => items.every(r => r.name.startsWith(part, at));

function childrenOf(n) {
  if (n.children) return n.children;
  const groups = new Map(), children = [], top = n.cut === undefined;
  for (const r of n.items) {
    const end = top ? 0 : folderEnd(r.name, n.cut);
    if (!top && !end) {
      children.push({ label: r.name.slice(n.cut) || nameOf(r.name), bytes: r.bytes, parent: n, resource: r });
      continue;
    }
    const label = top ? r.category : r.name.slice(n.cut, end);
    groups.get(label)?.push(r) ?? groups.set(label, [r]);
  }
  for (const [label, items] of groups) {
    if (top) {
      children.push(node(label || "(no category)", items, n, { cut: 0 }));
      continue;
    }
    // Folders that hold only one folder take one label.
    const name = items[0].name;
    let cut = n.cut + label.length;
    for (let end; (end = folderEnd(name, cut)) && allHave(items, name.slice(cut, end), cut);) cut = end;
    children.push(items.length > 1 ? node(name.slice(n.cut, cut), items, n, { cut }) :
      { label: name.slice(n.cut), bytes: items[0].bytes, parent: n, resource: items[0] });
  }
  return n.children = children.sort((a, b) => b.bytes - a.bytes);
}

// gather makes one node of a span of a node's children.
function gather(n, span) {
  const children = childrenOf(n).slice(...span), items = [];
  for (const c of children) for (const r of c.items ?? [c.resource]) items.push(r);
  return node(`${number(children.length)} smaller`, items, n, { children, span });
}

// visible gathers the children that are too small to see into nodes that can be zoomed.
function visible(n, area) {
  const all = childrenOf(n), small = all.findIndex(c => c.bytes / n.bytes * area < leastCell);
  if (small < 0 || small === all.length - 1) return all.filter(c => c.bytes);
  const shown = all.slice(0, small), each = small ? all.length : Math.ceil(all.length / 16);
  for (let i = small; i < all.length; i += each) shown.push(gather(n, [i, small ? Infinity : i + each]));
  return shown.filter(c => c.bytes).sort((a, b) => b.bytes - a.bytes);
}

// squarify lays out nodes, largest first, in rows that keep them near to square.
function squarify(nodes, x, y, w, h) {
  const scale = w * h / sum(nodes, n => n.bytes), boxes = [];
  for (let i = 0; i < nodes.length;) {
    const side = Math.min(w, h);
    let end = i, area = 0;
    for (let best = Infinity; end < nodes.length; end++) {
      const next = area + nodes[end].bytes * scale, thick = (next / side) ** 2;
      const worst = Math.max(nodes[i].bytes * scale / thick, thick / (nodes[end].bytes * scale));
      if (worst > best) break;
      [best, area] = [worst, next];
    }
    const thick = area / side, wide = w >= h;
    for (let at = 0; i < end; i++) {
      const length = nodes[i].bytes * scale / thick;
      boxes.push(wide ? [nodes[i], x, y + at, thick, length] : [nodes[i], x + at, y, length, thick]);
      at += length;
    }
    if (wide) [x, w] = [x + thick, w - thick];
    else [y, h] = [y + thick, h - thick];
  }
  return boxes;
}

function cells(s, parent, top, ...box) {
  return squarify(visible(parent, box[2] * box[3]), ...box).map(([n, x, y, w, h], i) => {
    const open = !n.resource && !n.span && w > 90 && h > 48;
    // In a narrow cell, a file's extension would be all that is left of its name.
    const label = nameOf(7 * n.label.length > w ? n.label.replace(/(?<=.)\.[a-z]\w{1,3}#?$/i, "") : n.label);
    const cell = el((top ? "button" : "span") + (open ? ".cell.group" : ".cell"),
      w > 34 && h > 18 && el("span.label", n.span ? el("div.start", label) : ending(label), open ? w > 150 && el("span.dim", size(n.bytes)) : h > 34 && w > 58 && size(n.bytes)),
      open && cells(s, n, false, 3, 21, w - 6, h - 24));
    if (top) attrs(cell, { "aria-label": `${nameOf(n.label)}, ${size(n.bytes)}`, tabindex: i ? -1 : 0 });
    keyed(n.span ? "smaller" : n.label, cell).node = n;
    const color = s.colors.get((n.resource ?? n.items[0]).category);
    // Whole pixels leave most cells as they were when a few resources change.
    const left = Math.round(x), above = Math.round(y);
    return css(cell, { left: left + "px", top: above + "px", width: Math.round(x + w) - left + "px", height: Math.round(y + h) - above + "px", "--c": color });
  });
}

// trailOf gives the nodes from the root to n.
const trailOf = n => n ? [...trailOf(n.parent), n] : [];

// showTreemap draws resources, and returns those that it is zoomed to.
function showTreemap(s, resources) {
  if (($("treemap").hidden = !s.bytes)) return resources;
  const map = $("map"), root = node("All", resources);
  let current = root;
  for (const step of scope.folders) {
    const next = Array.isArray(step) ? gather(current, step) : childrenOf(current).find(c => c.label === step && !c.resource);
    if (!next?.items.length) break;
    current = next;
  }
  const zoom = n => narrow({ folders: trailOf(n).slice(1).map(p => p.span ?? p.label) });
  update($("crumbs"), joined(trailOf(current).map(p => Object.assign(el("button", clip(p.label, 60)), { onclick: () => zoom(p) })), "›"),
    el("span.dim", ` ${size(current.bytes)} in ${count(tally(current.items), "resource")}`));
  update(map, cells(s, current, true, 0, 0, map.clientWidth, map.clientHeight));

  const about = n => n.resource ? describe(n.resource) :
    [nameOf(n.label), `${size(n.bytes)} in ${count(tally(n.items), "resource")}, ${percent(n.bytes, root.bytes)} of all`];
  map.onclick = e => {
    const n = e.target.closest(".cell")?.node;
    if (!n) return;
    if (!n.resource) zoom(n);
    else if (n.parent !== current) zoom(n.parent);
    else reveal(n.resource);
  };
  map.onkeydown = e => {
    const all = [...map.children];
    let to = all[stepped(e, all.indexOf(e.target), all.length, "ArrowLeft", "ArrowRight")];
    if ((e.key === "Escape" || e.key === "Backspace") && current.parent) {
      zoom(current.parent);
      to = [...map.children].find(cell => cell.node.label === current.label);
    }
    if (to) focusCell(to, ...about(to.node));
  };
  map.onpointermove = e => {
    const n = e.target.closest(".cell")?.node;
    if (n) tip(e.clientX, e.clientY, ...about(n));
  };
  map.onpointerleave = hideTip;
  return current.items;
}
