// Reads the data, and ties the parts together.

// A category keeps the colour that it had when it was first shown.
const categoryColors = new Map();
function colorOf(category) {
  if (!categoryColors.has(category)) categoryColors.set(category, palette[categoryColors.size] ?? grey);
  return categoryColors.get(category);
}

// prepare names the columns that WriteData leaves bare, and adds what several parts need.
function prepare(s) {
  for (const list of ["budgets", "reserved", "heaps", "blocks", "duplicates", "leaks", "findings", "stacks", "timeline", "advice", "allocators", "files", "scenes", "failed", "unread"]) s[list] ??= [];
  const categories = new Map(), files = new Map();
  for (const f of s.files) files.get(f.resource)?.push(f) ?? files.set(f.resource, [f]);
  s.resources = s.resources.map((v, index) => {
    categories.set(v[3], (categories.get(v[3]) ?? 0) + v[5]);
    return {
      index, name: v[0], aliases: v[1], kind: v[2], category: v[3], where: v[4], bytes: v[5], estimated: v[6], block: v[7], offset: v[8],
      stack: v[9], uploaded: v[10], readBack: v[11], evictions: v[12], format: v[13], width: v[14], height: v[15], depth: v[16],
      layers: v[17], faces: v[18], samples: v[19], levels: v[20], resident: v[21], rank: v[22], text: null,
      id: v[23], members: v[24], content: v[25], virtual: v[26], atlas: v[27], life: v[28], files: files.get(v[0]),
    };
  });
  s.colors = new Map([...categories].sort((a, b) => b[1] - a[1]).map(([name]) => [name, colorOf(name)]));
  return Object.assign(s, { bytes: sum(s.resources, r => r.bytes), sites: s.stacks.map(siteOf), orders: new Map() });
}

const show = data => showSnapshot(prepare(data));

// showSnapshot draws a prepared snapshot in place of the last. The focus, scrolling, search, order, zoom,
// selection and open stacks stay.
function showSnapshot(s) {
  for (const part of [showSummary, showFindings, showScenes, showBlocks, showMemory, showTimeline]) part(s);
  setTimeout(prepareSearch, travel ? 500 : 0, s); // not for a frame that is only passed through
}

setUpTheme();
setUpTable();
const shown = JSON.parse($("data").textContent);
(Array.isArray(shown) ? showLevels : shown.history ? openHistory : show)(shown);
if (live) setUpLive();

let drawnWidth = document.body.clientWidth;
new ResizeObserver(() => requestAnimationFrame(() => {
  if (drawnWidth === document.body.clientWidth) return;
  drawnWidth = document.body.clientWidth;
  showMemory(table.s);
  showTimeline(table.s);
})).observe(document.body);

addEventListener("focusout", hideTip);
addEventListener("keydown", e => {
  if (e.key !== "/" || e.target === $("search")) return;
  e.preventDefault();
  $("search").focus();
});
