// The treemap. A node is {label, items, bytes}, and gets its children when it is
// first drawn. Its cut is how much of its items' names its ancestors have used.

const treemap = { path: [], place: "" };
const leastCell = 260; // square pixels

const node = (label, items, parent, more) => ({ label, items, parent, bytes: sum(items, r => r.bytes), ...more });

// A scene is a folder of its parts. This gives the end of a name's next folder, or 0.
const folderEnd = (name, from) => (name.indexOf("/", from) + 1) || (name.indexOf("#", from) + 1);

function childrenOf(n) {
  if (n.children) return n.children;
  const groups = new Map(), children = [], top = n.cut === undefined;
  for (const r of n.items) {
    const end = top ? 0 : folderEnd(r.name, n.cut);
    if (!top && !end) {
      children.push({ label: nameOf(r.name.slice(n.cut)), bytes: r.bytes, parent: n, resource: r });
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
    for (let end; (end = folderEnd(name, cut)) && items.every(r => r.name.startsWith(name.slice(cut, end), cut));) cut = end;
    children.push(items.length > 1 ? node(name.slice(n.cut, cut), items, n, { cut }) :
      { label: name.slice(n.cut), bytes: items[0].bytes, parent: n, resource: items[0] });
  }
  return n.children = children.sort((a, b) => b.bytes - a.bytes);
}

// visible gathers the children that are too small to see into nodes that can be zoomed.
function visible(n, area) {
  const all = childrenOf(n), small = all.findIndex(c => c.bytes / n.bytes * area < leastCell);
  if (small < 0 || small === all.length - 1) return all.filter(c => c.bytes);
  const gather = children => node(`${number(children.length)} smaller`, children.flatMap(c => c.items ?? c.resource), n, { children, gathered: true });
  const shown = all.slice(0, small), each = small ? all.length : Math.ceil(all.length / 16);
  for (let i = small; i < all.length; i += each) shown.push(gather(all.slice(i, i + each)));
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
    const open = !n.resource && !n.gathered && w > 90 && h > 48;
    const cell = el((top ? "button" : "span") + (open ? ".cell.group" : ".cell"),
      w > 34 && h > 18 && el("span.label", n.label, open ? el("span.dim", "  " + size(n.bytes)) : h > 34 && w > 58 && [el("br"), size(n.bytes)]),
      open && cells(s, n, false, 3, 21, w - 6, h - 24));
    if (top) attrs(cell, { "aria-label": `${n.label}, ${size(n.bytes)}`, tabindex: i ? -1 : 0 });
    keyed(n.label, cell).node = n;
    const color = s.colors.get((n.resource ?? n.items[0]).category);
    return css(cell, { left: x + "px", top: y + "px", width: w + "px", height: h + "px", "--c": color });
  });
}

function showTreemap(s) {
  if (($("treemap").hidden = !s.bytes)) return void listResources(s, s.resources);
  const map = $("map"), places = [...new Set(s.resources.map(r => r.where))];
  if (!places.includes(treemap.place)) treemap.place = "";
  fill($("place"), ["", ...places].map(p => Object.assign(el("option", p ? `In ${placeOf(p)}` : "Everywhere"), { value: p, selected: p === treemap.place })));
  $("place").onchange = e => { treemap.place = e.target.value; showTreemap(s); };

  const root = node("All", treemap.place ? s.resources.filter(r => r.where === treemap.place) : s.resources);
  let current;
  function zoom(n) {
    const trail = [], focused = $("treemap").contains(document.activeElement) && document.activeElement !== $("place");
    for (let p = current = n; p; p = p.parent) trail.unshift(p);
    treemap.path = trail.slice(1).map(p => p.label);
    update($("crumbs"), trail.map((p, i) => [i > 0 && el("span.dim", "›"), Object.assign(el("button", p.label), { onclick: () => zoom(p) })]),
      el("span.dim", ` ${size(n.bytes)} in ${count(n.items.length, "resource")}`));
    update(map, cells(s, n, true, 0, 0, map.clientWidth, map.clientHeight));
    if (focused && !$("treemap").contains(document.activeElement)) map.focus({ preventScroll: true });
    hideTip();
    listResources(s, n.items);
  }
  const about = n => n.resource ? describe(n.resource) : [n.label, `${size(n.bytes)} in ${count(n.items.length, "resource")}, ${percent(n.bytes, root.bytes)} of all`];
  map.onclick = e => {
    const n = e.target.closest(".cell")?.node;
    if (!n) return;
    if (!n.resource) zoom(n);
    else if (n.parent !== current) zoom(n.parent);
    else reveal(n.resource);
  };
  map.onkeydown = e => {
    if ((e.key === "Escape" || e.key === "Backspace") && current.parent) zoom(current.parent);
    const all = [...map.children], to = stepped(e, all.indexOf(e.target), all.length, "ArrowLeft", "ArrowRight");
    if (to === undefined) return;
    // One stop for Tab, however many cells there are.
    all.forEach((cell, i) => { cell.tabIndex = i === to ? 0 : -1; });
    all[to].focus();
    const box = all[to].getBoundingClientRect();
    tip(box.left, box.top, ...about(all[to].node));
  };
  map.onpointermove = e => {
    const n = e.target.closest(".cell")?.node;
    if (n) tip(e.clientX, e.clientY, ...about(n));
  };
  map.onpointerleave = hideTip;
  zoom(treemap.path.reduce((n, label) => childrenOf(n).find(c => c.label === label && !c.resource) ?? n, root));
}
