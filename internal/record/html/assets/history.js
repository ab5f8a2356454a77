// The frames of a trace: plays its steps back, and shows the one that is chosen.

// travel is null unless the page has a trace's history. Its `at` is the step shown,
// and `from` the one that it is compared with: -1 for the start, or null for none.
let travel = null;

// The columns of a step, and those of a resource's row that are needed before prepare has named them.
const stepColumn = { tables: 5, brief: 10 };
const rowColumn = { name: 0, where: 4, bytes: 5, stack: 9, rank: 22, id: 23, members: 24, life: 28 };

// whenOf words a report's Moment, or a step.
function whenOf(s, { frame, inside }) {
  const last = s.timeline?.at(-1)?.frame ?? 0;
  if (!inside) return `frame ${number(frame)}`;
  return !last ? "before any frame" : frame > last ? `after frame ${number(last)}` : `inside frame ${number(frame)}`;
}

function momentNote(s) {
  const m = s.moment, last = s.timeline.at(-1)?.frame ?? 0;
  const when = whenOf(s, m) + (m.frame <= last ? ` of ${number(last)}` : "");
  return [
    m.peak ? `Resources, blocks and use are those of the peak: ${when}.` : `Resources, blocks and use are those ${m.inside ? "" : "of "}${when}.`,
    "Leaks, findings and transfers cover the whole run.",
    m.blocks_from != null && `This older trace lacks that moment's heaps and blocks: those shown are from frame ${number(m.blocks_from)}.`,
  ].filter(Boolean).join(" ");
}

// play applies some steps to the tables of resources, blocks, heaps, budgets and the rest, and tells gone of each resource that goes.
function play(tables, from, to, gone) {
  for (let i = from; i <= to; i++) {
    const step = travel.steps[i];
    for (let t = 0; t < tables.length; t++) {
      const rows = tables[t];
      for (const patch of step[stepColumn.tables + t] || []) {
        const id = patch[0];
        if (patch.length === 2) rows.set(id, patch[1].slice());
        else if (patch.length > 1) patched(rows.get(id), patch);
        else {
          if (t === 0) gone?.(id, rows.get(id));
          rows.delete(id);
        }
      }
    }
  }
}

function patched(row, patch) {
  for (let i = 1; i < patch.length; i += 2) row[patch[i]] = patch[i + 1];
  return row;
}

// spellOut makes whole the rows that are given as changes to the last one added.
function spellOut(steps) {
  for (let column = stepColumn.tables; column < stepColumn.brief; column++) {
    let newest;
    for (const step of steps) {
      for (const patch of step[column] || []) {
        if (patch[0] < 0) patch.splice(0, Infinity, -patch[0], patched(newest.slice(), patch));
        if (patch.length === 2) newest = patch[1];
      }
    }
  }
}

// snapshotOf uses up the tables, and gives what the page of one snapshot has as its data.
function snapshotOf([resources, blocks, heaps, budgets, rest], at) {
  const { bytes, rank, id, life } = rowColumn, rows = [...resources.values()], { frame, inside } = travel.stops[at];
  for (const [key, row] of resources) {
    row[id] = key;
    row[rank] = travel.ranks[row[rank]];
    if (row.length >= life) row[life] = travel.lives?.[key];
  }
  const [profile, reserved, allocators, blocksFrom] = rest.get(0), whole = travel.whole;
  const peakOf = (name, category) => whole.budgets?.find(b => b.name === name && b.category === category)?.peak;
  return {
    ...whole, profile, reserved, allocators, frame, moment: { frame, inside, peak: at === travel.peak, blocks_from: blocksFrom },
    resources: rows.sort((a, b) => b[bytes] - a[bytes] || a[rank] - b[rank]),
    blocks: [...blocks].map(([id, [heap, size, used, dedicated, pool]]) => ({ id, heap, size, used, dedicated, pool })).sort((a, b) => a.id - b.id),
    heaps: [...heaps.values()].map(([size, device_local, blocks, reserved, used, staging, largest_free, driver_budget, driver_usage]) => ({
      size, device_local, blocks, reserved, used, staging, largest_free, driver_budget, driver_usage,
      fragmentation: used < reserved ? 1 - largest_free / (reserved - used) : 0,
    })),
    budgets: [...budgets.values()].map(([name, limit, used, peak, category]) => ({ name, limit, used, peak: peakOf(name, category) ?? peak, category })),
  };
}

// goTo shows a step, and what has changed since an earlier one unless that is null.
function goTo(at, from = null) {
  if (from === at) from = null;
  if (from !== null && from > at) [from, at] = [at, from];
  Object.assign(travel, { at, from });
  const tables = Array.from({ length: 5 }, () => new Map()), before = new Map(), gathered = new Map(), gone = [];
  play(tables, 0, from ?? at);
  if (from !== null) {
    for (const [id, row] of tables[0]) before.set(id, row[rowColumn.bytes]);
    for (const [id, row] of tables[0]) if (row[rowColumn.members]) gathered.set(id, row[rowColumn.members]);
    play(tables, from + 1, at, (id, row) => gone.push([id, row]));
  }
  const s = prepare(snapshotOf(tables, at));
  showSnapshot(s);
  showRange(s, { before, gathered, gone });
  const ended = i => i < 0 ? 0 : travel.stops[i].frame - travel.stops[i].inside;
  $("from").value = from === null ? "" : ended(from);
  $("frame").value = travel.stops[at].frame;
}

const goToPeak = () => goTo(travel.peak, travel.foot);

// stepOf returns the step that ends a frame, or the next that was kept.
function stepOf(frame) {
  const i = travel.stops.findIndex(p => !p.inside && p.frame >= frame);
  return i < 0 ? travel.stops.length - 1 : i;
}

function openHistory({ history, ...whole }) {
  const stops = history.steps.map(([frame, micros = 0, vram = 0, ram = 0, inside = 0]) => ({ frame, micros, vram, ram, inside: inside === 1 }));
  spellOut(history.steps);
  travel = { ...history, whole, stops };
  $("travel").hidden = $("hint").hidden = false;
  $("charts").classList.add("frames");
  fill($("hint"), "Click a frame, or drag over a range. Keys: ← → a frame, with Shift a range, P the peak. ",
    history.stride > 1 && el("b.warn", `This trace is long, so the page has one frame in ${number(history.stride)}, and the peak. resmgr report --at gives any frame.`));
  $("to-peak").onclick = goToPeak;
  const typedFrom = () => $("from").value === "" ? null : $("from").valueAsNumber < 1 ? -1 : stepOf($("from").valueAsNumber);
  $("from").onchange = () => goTo(travel.at, typedFrom());
  $("frame").onchange = () => goTo($("frame").value === "" ? travel.at : stepOf($("frame").valueAsNumber), travel.at === travel.peak && travel.from === travel.foot ? null : travel.from);
  if (history.shown === history.peak) goToPeak();
  else goTo(history.shown);
}
