// What was made, released and grew between two steps of a trace's history.

// changesOf sorts the differences into kinds. before has the earlier sizes by ID, gathered the earlier
// members of the rows that have any, and gone the ID and row of all that has been released since.
function changesOf(s, { before, gathered, gone }) {
  const made = [], released = [], grew = [], shrank = [], brief = [];
  for (const r of s.resources) {
    const was = before.get(r.id);
    if (r.members) { // only the net change is known
      const more = r.members - (gathered.get(r.id) ?? 0), bytes = r.bytes - (was ?? 0);
      const list = bytes > 0 ? more > 0 ? made : grew : more < 0 ? released : shrank;
      if (bytes) list.push({ name: r.name, stack: r.stack, count: Math.abs(more) || 1, bytes: Math.abs(bytes), r });
      continue;
    }
    if (was === r.bytes) continue;
    (was === undefined ? made : was < r.bytes ? grew : shrank).push({ name: r.name, stack: r.stack, count: 1, bytes: Math.abs(r.bytes - (was ?? 0)), r, was });
  }
  for (const [id, row] of gone) {
    const was = before.get(id);
    (was === undefined ? brief : released).push({ name: row[rowColumn.name], stack: row[rowColumn.stack], count: gathered.get(id) ?? (row[rowColumn.members] || 1), bytes: was ?? row[rowColumn.bytes] });
  }
  for (let i = travel.from + 1; i <= travel.at; i++) {
    for (const [stack, name, count, bytes] of travel.steps[i][stepColumn.brief] || []) brief.push({ name, stack, count, bytes });
  }
  return [["Made", "+", made], ["Released", "−", released], ["Grew", "+", grew], ["Shrank", "−", shrank], ["Made and released again", "", brief]];
}

function showRange(s, since) {
  const { from, at, stops } = travel;
  if (from === null) return void update($("range"));
  const bytesOf = items => sum(items, c => c.bytes), countOf = items => sum(items, c => c.count), largestFirst = (a, b) => b.bytes - a.bytes;

  function kind([title, sign, items]) {
    const line = c => {
      const name = c.r ? Object.assign(el("button", nameOf(c.name)), { onclick: () => reveal(c.r) }) : nameOf(c.name);
      return el("p", el("b", sign + size(c.bytes)), " ", name, c.count > 1 && ` and ${number(c.count - 1)} more`,
        c.was !== undefined && el("span.dim", ` ${size(c.was)} → ${size(c.r.bytes)}`));
    };
    const group = ({ stack, members, bytes }) => keyed(stack, el("details",
      el("summary", el("b", sign + size(bytes)), el("span", nameOf(members.sort(largestFirst)[0].name)),
        countOf(members) > 1 && el("span.dim", `and ${number(countOf(members) - 1)} more`), el("code", s.sites[stack])),
      el("div", some(members, 8, line), stackList(s.stacks[stack]))));
    const groups = [...Map.groupBy(items, c => c.stack)].map(([stack, members]) => ({ stack, members, bytes: bytesOf(members) }));
    return keyed(title, el("div", el("h3", title, " ", el("span.dim", `${count(countOf(items), "resource")}, ${sign}${size(bytesOf(items))}`)),
      some(groups.sort(largestFirst), 5, group, "range " + title)));
  }

  const kinds = changesOf(s, since).filter(([, , items]) => items.length);
  const net = sum(kinds, ([, sign, items]) => ({ "+": 1, "−": -1 }[sign] ?? 0) * bytesOf(items));
  const isRise = at === travel.peak && from === travel.foot, start = from < 0 ? "the start" : whenOf(s, stops[from]);
  const span = isRise ? `Since ${start}` : `From ${start} to ${at === stops.length - 1 ? "the end" : whenOf(s, stops[at])}`;
  const unlisted = stops[at].vram - sum(s.resources, r => r.where === "vram" ? r.bytes : 0);
  update($("range"),
    el("div.head", el("h2", isRise ? "What made the peak" : "What changed"),
      el("span.dim.grow", `${span}: resources take ${size(Math.abs(net))} ${net < 0 ? "less" : "more"}.`,
        isRise && unlisted > 0 && ` Of the peak's ${size(stops[at].vram)}, ${size(unlisted)} is in no resource: free in blocks, staging, reserved, or awaiting a fence.`),
      Object.assign(el("button", "Close"), { onclick: () => { goTo(at); $("timeline").hidden || $("charts").focus({ preventScroll: true }); } })),
    kinds.length ? el("div.kinds", kinds.map(kind)) : el("span.dim", "No resource was made, released or resized."));
}
