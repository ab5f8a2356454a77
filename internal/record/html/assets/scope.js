// The place and the zooms of the treemap and the flame graph, which together narrow the table.
// They are kept as the user chose them, even while a snapshot has nothing there.

const everything = { place: "", folders: [], calls: [] }, scope = { ...everything };

// showMemory draws the views that the scope narrows.
function showMemory(s) {
  const places = new Set([scope.place]);
  for (const r of s.resources) places.add(r.where);
  places.delete("");
  for (const select of document.querySelectorAll("select.place")) {
    update(select, ["", ...[...places].sort().reverse()].map(p =>
      attrs(el("option", p ? heldIn(p).replace(/^./, c => c.toUpperCase()) : "Everywhere"), { value: p }))).value = scope.place;
    select.onchange = () => narrow({ place: select.value });
  }
  const placed = scope.place ? s.resources.filter(r => r.where === scope.place) : s.resources;
  const inFolder = showTreemap(s, placed), stacks = showFlame(s, placed);
  listResources(s, stacks ? inFolder.filter(r => stacks.has(r.stack)) : inFolder);
}

function narrow(change) {
  Object.assign(scope, change);
  $("grid").scrollTop = 0;
  hideTip();
  showMemory(table.s);
}
