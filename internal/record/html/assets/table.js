// The table of resources. Only the rows in view are elements.

const rowHeight = 26; // as in page.css
// A column's width is its least in pixels, and its share of what is left.
const columns = [
  { title: "Name", width: [190, 1], text: r => [thumbnailOf(r), ending(nameOf(r.name))], order: r => r.rank },
  { title: "Size", width: [90], text: sizeOf, order: r => r.bytes, numeric: true },
  { title: "In", width: [60], text: r => placeOf(r.where), order: r => r.where },
  { title: "Category", width: [90, 1], text: r => r.category && key(table.s.colors.get(r.category), r.category), order: r => r.category, has: r => r.category },
  { title: "Format", width: [150, 1.4], text: r => r.format, order: r => r.format, has: r => r.format },
  { title: "Shape", width: [150, 1.5], text: shapeOf, order: r => r.width * r.height * (r.depth || 1) },
  { title: "Uploaded", width: [95], text: r => r.uploaded && size(r.uploaded), order: r => r.uploaded, numeric: true, has: r => r.uploaded },
  { title: "Evictions", width: [100], text: r => r.evictions && number(r.evictions), order: r => r.evictions, numeric: true, has: r => r.evictions },
  { title: "Usage", width: [90, 1], text: usageOf, order: usageOf, has: usageOf },
  { title: "Made", width: [70], text: r => r.life && number(r.life.made), order: r => r.life?.made ?? 0, numeric: true, has: r => r.life },
  { title: "Last used", width: [100], text: r => r.life?.last_used && number(r.life.last_used), order: r => r.life?.last_used ?? 0, numeric: true, has: r => r.life },
  { title: "Created at", width: [110, 1], text: r => ending(table.s.sites[r.stack]), order: r => table.s.sites[r.stack] ?? "", has: r => table.s.sites[r.stack] },
];
// scope is what the zooms leave; rows is the part of it that matches, in order.
// chosen is the row that the user picked, in any snapshot; selected is the row whose details are shown.
// filled has the columns that any snapshot has had a value for. The others are left out.
const table = { s: null, scope: [], rows: [], column: columns[1], descending: true, chosen: null, selected: null, filled: new Set() };
const shows = c => table.filled.has(c);
const sameGroup = (a, b) => a.category === b.category && a.where === b.where && a.stack === b.stack;
// counterpart finds, in a snapshot, the row of any snapshot. Without ids there are only names to go by.
const counterpart = (s, r) => r && (s.resources[r.index] === r ? r : s.resources.find(o => o.id === r.id && (r.id > 0 || o.name === r.name && (!r.members || sameGroup(o, r)))));

// sorted returns all resources in a column's order, which it keeps for the next time.
function sorted(s, column, descending) {
  const name = column.title + descending;
  if (!s.orders.has(name)) {
    const keys = s.resources.map(column.order), sign = descending ? -1 : 1;
    s.orders.set(name, s.resources.slice().sort((a, b) => keys[a.index] < keys[b.index] ? -sign : keys[a.index] > keys[b.index] ? sign : 0));
  }
  return s.orders.get(name);
}

const searchable = text => text.toLowerCase().replaceAll("×", "x");
const searchText = (s, r) => r.text ??= searchable(plain([
  r.name || nameOf(r.name), r.aliases?.join(" "), r.category, r.kind, r.where, r.format, shapeOf(r), usageOf(r), s.sites[r.stack], r.files?.map(f => f.path).join(" "),
].join(" ")));

// prepareSearch works ahead in slices, so that the first key need not wait.
function prepareSearch(s, from = 0) {
  if (s !== table.s || from >= s.resources.length) return;
  for (const r of s.resources.slice(from, from + 1000)) searchText(s, r);
  setTimeout(prepareSearch, 0, s, from + 1000);
}

function listResources(s, scope) {
  Object.assign(table, { s, scope });
  const words = searchable($("search").value).split(/\s+/).filter(Boolean), inScope = new Uint8Array(s.resources.length);
  for (const r of scope) inScope[r.index] = 1;
  table.rows = sorted(s, table.column, table.descending).filter(r => inScope[r.index] && words.every(w => searchText(s, r).includes(w)));
  const zoomed = scope.length < s.resources.length;
  update($("count"), table.rows.length < s.resources.length && `${number(tally(table.rows))} of `, count(tally(s.resources), "resource"),
    `, ${size(sum(table.rows, r => r.bytes))}`, zoomed && ", within the zoom above");
  $("unzoom").hidden = !zoomed;

  for (const c of columns) if (!shows(c) && s.resources.some(c.has ?? Boolean)) table.filled.add(c);
  columns.forEach((c, i) => attrs($("columns").children[i], { "aria-sort": c !== table.column ? "none" : table.descending ? "descending" : "ascending" }).hidden = !shows(c));
  // Long names take a greater share, and keep it so that the columns stand still.
  columns[0].width[1] = clamp(highest(table.rows.slice(0, 200), r => r.name.length) / 12, columns[0].width[1], 5);
  const widths = columns.filter(shows).map(c => c.width);
  css($("grid"), {
    "--columns": widths.map(([least, share]) => share ? `minmax(${least}px, ${share}fr)` : `${least}px`).join(" "),
    "--least": sum(widths, ([least]) => least) + "px",
  });
  attrs($("grid"), { "aria-rowcount": table.rows.length + 1 }).hidden = $("search").hidden = !table.filled.size;
  css($("rows"), { height: table.rows.length * rowHeight + "px" });

  // While a search or a zoom hides the chosen row, the first stands in for it.
  const chosen = counterpart(s, table.chosen);
  table.selected = chosen && !table.rows.includes(chosen) ? table.rows[0] : chosen;
  showSelected();
}

function drawRows() {
  const grid = $("grid"), first = Math.max(Math.floor(grid.scrollTop / rowHeight) - 8, 0);
  grid.removeAttribute("aria-activedescendant");
  update($("rows"), table.rows.slice(first, first + 36).map((r, i) => {
    const row = el("div.row", columns.filter(shows).map(c => attrs(el(c.numeric ? "div.num" : "div", c.text(r)), { role: "gridcell" })));
    if (r === table.selected) attrs(grid, { "aria-activedescendant": row.id = "selected" });
    row.onclick = () => select(r);
    attrs(keyed(first + i, row), { role: "row", "aria-rowindex": first + i + 2, "aria-selected": r === table.selected });
    return css(row, { top: (first + i) * rowHeight + "px" });
  }));
}

function select(r) {
  table.chosen = table.selected = r;
  showSelected();
}

function showSelected() {
  drawRows();
  drawHeaps(table.selected);
  update($("detail"), table.selected ? detailOf(table.s, table.selected) : el("span.dim",
    table.chosen && !counterpart(table.s, table.chosen) ? `${nameOf(table.chosen.name)} is not alive at this moment.` :
      table.rows.length ? "Select a row for its details." : table.s.resources.length ? "Nothing matches." : "There are no resources."));
}

function detailOf(s, r) {
  const block = blockMap.blocks.get(r.block), bytes = count(r.bytes, "byte") + (r.estimated ? " (estimated)" : "");
  // What an evicted resource has in a block is only what it keeps on the device.
  const evicted = r.where === "disk" || r.where === "ram" && r.evictions > 0 && s.heaps[block?.heap]?.device_local;
  const range = r.block && (block ? Object.assign(el("button.link", rangeName(r)), { onclick: goToRange }) : rangeName(r));
  return [
    thumbnailOf(r), el("b", nameOf(r.name)), r.aliases?.length > 0 && el("p", "Also shared as ", joined(r.aliases.map(nameOf), ", ")),
    el("p.dim.facts", joined([
      evicted ? [`evicted to ${placeOf(r.where)}`, r.bytes > 0 && [`, but for ${bytes}`, range && [" in ", range]]] : `${bytes} ${heldIn(r.where)}`,
      shapeOf(r), r.format, !evicted && range, r.uploaded && `${size(r.uploaded)} uploaded`, r.readBack && `${size(r.readBack)} read back`,
    ], " · ")),
    r.life && el("p.dim", lifeOf(r)),
    r.files && el("p.files", "From ", joined([...new Set(r.files.map(f => f.path + (f.computed ? ` (size computed from ${f.computed_from})` : "")))], ", ")),
    r.virtual && residencyOf(r), r.atlas && atlasOf(r), stackList(s.stacks[r.stack]),
  ];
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
    narrow(table.scope.includes(r) ? {} : everything);
  }
  selectRow(table.rows.indexOf(r));
  $("grid").focus({ preventScroll: true });
  $("resources").scrollIntoView({ block: "nearest" });
  hideTip();
}

// goToRows goes to the first of the rows that the zooms leave. A treemap's zoom that leaves none is undone.
function goToRows() {
  $("search").value = "";
  narrow(table.scope.length ? {} : { folders: [] });
  if (table.rows.length) reveal(table.rows[0]);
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
  $("search").oninput = () => {
    table.chosen = counterpart(table.s, table.chosen);
    relist();
  };
  $("unzoom").onclick = () => {
    narrow(everything);
    $("grid").focus({ preventScroll: true });
  };
  $("grid").onscroll = drawRows;
  $("grid").onkeydown = e => {
    const to = stepped(e, table.rows.indexOf(table.selected), table.rows.length, "ArrowUp", "ArrowDown");
    if (to !== undefined) selectRow(to);
    if (e.key === "Enter" && e.target === $("grid")) goToRange();
  };
}
