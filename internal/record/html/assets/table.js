// The table of resources. Only the rows in view are elements.

const rowHeight = 26; // as in page.css
const columns = [
  { title: "Name", text: r => [thumbnailOf(r), nameOf(r.name)], order: r => r.rank },
  { title: "Category", text: r => r.category && key(table.s.colors.get(r.category), r.category), order: r => r.category },
  { title: "Size", text: sizeOf, order: r => r.bytes, numeric: true },
  { title: "In", text: r => placeOf(r.where), order: r => r.where },
  { title: "Format", text: r => r.format, order: r => r.format },
  { title: "Shape", text: shapeOf, order: r => r.width * r.height * (r.depth || 1) },
  { title: "Uploaded", text: r => r.uploaded && size(r.uploaded), order: r => r.uploaded, numeric: true },
  { title: "Evictions", text: r => r.evictions && number(r.evictions), order: r => r.evictions, numeric: true, watched: false },
  { title: "Usage", text: usageOf, order: usageOf, watched: true },
  { title: "Made", text: r => r.life && number(r.life.made), order: r => r.life?.made ?? 0, numeric: true, watched: true },
  { title: "Last used", text: r => r.life?.last_used && number(r.life.last_used), order: r => r.life?.last_used ?? 0, numeric: true, watched: true },
  { title: "Created at", text: r => table.s.sites[r.stack], order: r => table.s.sites[r.stack] ?? "" },
];
// Some columns are only for a watched program, and some only for others.
const shows = c => c.watched !== !table.s.run;
// scope is what the treemap shows; rows is the part of it that matches, in order.
// chosen is the row that the user picked, in any snapshot; selected is that resource in this one, if it is there.
const table = { s: null, scope: [], rows: [], column: columns[2], descending: true, chosen: null, selected: null };
// same reports whether rows of two snapshots are one resource. Files that give no ids have only names.
const same = (a, b) => a.id === b.id && (a.id > 0 || a.name === b.name);

// sorted returns all resources in a column's order, which it keeps for the next time.
function sorted(s, column, descending) {
  const name = column.title + descending;
  if (!s.orders.has(name)) {
    const keys = s.resources.map(column.order), sign = descending ? -1 : 1;
    s.orders.set(name, s.resources.slice().sort((a, b) => keys[a.index] < keys[b.index] ? -sign : keys[a.index] > keys[b.index] ? sign : 0));
  }
  return s.orders.get(name);
}

const searchText = (s, r) => r.text ??=
  plain([nameOf(r.name), r.aliases?.join(" "), r.category, r.kind, r.virtual && "virtual", r.where, r.format, usageOf(r), s.sites[r.stack],
    r.files?.map(f => f.path).join(" ")].join(" ")).toLowerCase();

// prepareSearch works ahead in slices, so that the first key need not wait.
function prepareSearch(s, from = 0) {
  if (s !== table.s || from >= s.resources.length) return;
  for (const r of s.resources.slice(from, from + 4000)) searchText(s, r);
  setTimeout(prepareSearch, 0, s, from + 4000);
}

function listResources(s, scope) {
  if (s !== table.s && table.chosen) table.selected = s.resources.find(r => same(r, table.chosen));
  Object.assign(table, { s, scope });
  const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean), inScope = new Uint8Array(s.resources.length);
  for (const r of scope) inScope[r.index] = 1;
  table.rows = sorted(s, table.column, table.descending).filter(r => inScope[r.index] && words.every(w => searchText(s, r).includes(w)));
  fill($("count"), table.rows.length < s.resources.length && `${number(table.rows.length)} of `, count(s.resources.length, "resource"),
    `, ${size(sum(table.rows, r => r.bytes))}`, scope.length < s.resources.length && ", within the treemap's view");
  columns.forEach((c, i) => attrs($("columns").children[i], { "aria-sort": c !== table.column ? "none" : table.descending ? "descending" : "ascending" }).hidden = !shows(c));
  $("grid").classList.toggle("watched", !!s.run);
  attrs($("grid"), { "aria-rowcount": table.rows.length + 1 }).hidden = $("search").hidden = !s.resources.length;
  css($("rows"), { height: table.rows.length * rowHeight + "px" });
  showSelected();
}

function drawRows() {
  const grid = $("grid"), first = Math.max(Math.floor(grid.scrollTop / rowHeight) - 8, 0);
  grid.removeAttribute("aria-activedescendant");
  fill($("rows"), table.rows.slice(first, first + 36).map((r, i) => {
    const row = el("div.row", columns.filter(shows).map(c => attrs(el(c.numeric ? "div.num" : "div", c.text(r)), { role: "gridcell" })));
    if (r === table.selected) attrs(grid, { "aria-activedescendant": row.id = "selected" });
    row.onclick = () => select(r);
    return css(attrs(row, { role: "row", "aria-rowindex": first + i + 2, "aria-selected": r === table.selected }), { top: (first + i) * rowHeight + "px" });
  }));
}

function select(r) {
  table.chosen = table.selected = r;
  showSelected();
}

function showSelected() {
  const r = table.selected;
  drawRows();
  update($("detail"), r ? [
    thumbnailOf(r), el("b", nameOf(r.name)), r.aliases?.length > 0 && el("p", "Also shared as " + r.aliases.map(nameOf).join(", ")),
    el("p.dim", [
      count(r.bytes, "byte") + (r.estimated ? " (estimated)" : "") + ` in ${placeOf(r.where)}`, shapeOf(r), r.format,
      r.block && `block ${r.block}, offset ${number(r.offset)}`, r.uploaded && `${size(r.uploaded)} uploaded`, r.readBack && `${size(r.readBack)} read back`,
    ].filter(Boolean).join(" · ")),
    r.life && el("p.dim", lifeOf(r)),
    r.files && el("p.files", "From " + [...new Set(r.files.map(f => f.path + (f.computed ? ` (size computed from ${f.computed_from})` : "")))].join(", ")),
    r.virtual && residencyOf(r), r.atlas && atlasOf(r), stackList(table.s.stacks[r.stack]),
  ] : el("span.dim", table.rows.length ? "Select a row for its stack." : table.s.resources.length ? "Nothing matches." : "There are no resources."));
}

function selectRow(i) {
  const grid = $("grid");
  grid.scrollTop = clamp(grid.scrollTop, (i + 2) * rowHeight - grid.clientHeight, i * rowHeight);
  select(table.rows[i]);
}

// reveal goes to a resource's row, past any search or zoom that hides it.
function reveal(r) {
  if (!table.rows.includes(r)) {
    $("search").value = "";
    if (table.scope.includes(r)) listResources(table.s, table.scope);
    else Object.assign(treemap, { path: [], place: "" }), showTreemap(table.s);
  }
  selectRow(table.rows.indexOf(r));
  $("grid").focus({ preventScroll: true });
  $("resources").scrollIntoView({ block: "nearest" });
  hideTip();
}

function setUpTable() {
  const relist = () => { $("grid").scrollTop = 0; listResources(table.s, table.scope); };
  fill($("columns"), columns.map(c => {
    const button = el("button", c.title);
    button.onclick = () => {
      Object.assign(table, { column: c, descending: c === table.column ? !table.descending : !!c.numeric });
      relist();
    };
    return attrs(el(c.numeric ? "div.num" : "div", button), { role: "columnheader" });
  }));
  $("search").oninput = relist;
  $("grid").onscroll = drawRows;
  $("grid").onkeydown = e => {
    const to = stepped(e, table.rows.indexOf(table.selected), table.rows.length, "ArrowUp", "ArrowDown");
    if (to !== undefined) selectRow(to);
  };
}
