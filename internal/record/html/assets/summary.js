// The heading, the totals, the budgets and the host's allocators.

function sizesNote({ basis, driver, margin }) {
  if (basis === "driver") return `Sizes are from the driver itself: ${driver}.`;
  return `Sizes are ${basis === "measured" ? `modelled on ${driver}` : "an unverified estimate"}, and may be off by ${+(100 * margin).toFixed(1)}%.`;
}

// verdictOf gives words and a tone.
function verdictOf(s) {
  const found = kind => s.findings?.some(f => f.kind === kind);
  if (found("unloadable")) return ["Fits at rest, but cannot be loaded", "bad"];
  if (!s.fits) return ["Does not fit", "bad"];
  if (s.failed?.length || s.unread?.length) return ["Fits, but incomplete", "warn"];
  if (found("load-order")) return ["Fits, if loaded in order", "warn"];
  return s.sizes?.within_margin?.length ? ["Fits, within the margin of error", "warn"] : ["Fits", "good"];
}

function showScenes(s) {
  const row = c => el("div.scene", el("span", c.path), [c.bytes, c.textures, c.geometry, c.own].map(n => el("span.num", size(n))));
  update($("scenes"), s.scenes.length > 0 && [
    el("div.head", el("h2", "Scenes"), el("span.dim", "What is shared counts in each scene that uses it, and is no scene's own.")),
    el("div.scene", el("b", "Path"), ["Size", "Textures", "Geometry", "Own"].map(name => el("b.num", name))), some(s.scenes, 10, row, "scenes")]);
}

function showSummary(s) {
  document.title = plain(`GPU memory: ${s.device.name}`);
  const doubtful = s.sizes?.within_margin ?? [], [verdict, tone] = verdictOf(s);
  fill($("verdict"), verdict).className = "badge " + tone;
  update($("device"), [s.run?.command?.join(" "), s.device.name, s.device.api, s.profile && `profile ${s.profile}`].filter(Boolean).join(" · "));

  const last = s.timeline.at(-1)?.frame ?? 0;
  const gathered = sum(s.resources, r => r.members);
  update($("note"), [
    s.sizes && sizesNote(s.sizes),
    s.fits && doubtful.length > 0 && `So ${doubtful.join(" and ")} may be over on the target.`,
    s.run?.ended && `The program ended ${s.run.ended}.`,
    s.run && !s.run.ended && s.cut_off && "The trace ends before the program did.",
    s.cut_off && (s.run ? "What it held then is not proven leaked." : "The program did not close its Manager, so the leaks are only what was alive at the end."),
    s.run?.refused > 0 && `${count(s.run.refused, "call")} failed for want of memory on the target.`,
    s.moment && momentNote(s),
    gathered > 0 && `There are too many resources to list, so ${number(gathered)} of the smaller share a row for each line and category. ` +
      "They are in every total, but are not drawn in the blocks or found by name: --format csv lists all.",
    !s.moment && s.run?.ended && s.frame >= last && "Resources, blocks and use are those of its fullest moment.",
    !s.moment && s.frame < last && `Resources, blocks and use are those of frame ${number(s.frame)} of ${number(last)}. All else covers the whole run.`,
    !live && !s.moment && !s.run && s.frame >= last && last > 0 && !s.resources.length &&
      "Nothing is alive at the end of this run. To see it at its fullest, record it with RESMGR_TRACE and give the trace to resmgr report.",
  ].filter(Boolean).join(" "));

  const tile = (name, bytes, about) => el("div", el("dt.dim", name),
    attrs(el("dd.value", size(bytes)), { title: count(bytes, "byte") }), el("dd.dim", about));
  const t = s.transfers, wasted = sum(s.duplicates, waste);
  update($("totals"),
    tile("Resources", s.bytes, count(tally(s.resources), "resource")),
    s.heaps.length > 0 && tile("Blocks", sum(s.heaps, h => h.reserved),
      `${count(sum(s.heaps, h => h.blocks), "block")}, ${size(sum(s.heaps, h => h.used))} used`),
    t.uploaded > 0 && tile("Uploaded", t.uploaded, t.peak_frame ? `at most ${size(t.peak_frame)} a frame` : `${size(t.redundant)} redundant`),
    t.evicted > 0 && tile("Evicted", t.evicted, `${size(t.read_back)} read back`),
    (s.leaks.length > 0 || s.stacks.length > 0 && !live && !s.sizes) && tile(s.cut_off ? "Alive at the end" : "Leaked", sum(s.leaks, l => l.bytes - (l.within ?? 0)),
      count(sum(s.leaks, l => l.count), s.run ? "object" : "handle")),
    wasted > 0 && tile("Duplicated", wasted, count(s.duplicates.filter(waste).length, "duplicate")));

  update($("budgets"), s.budgets.length ? some(s.budgets, 12, b => budgetBar(s, b), "budgets") : el("p.dim", "There are no budgets."));
  update($("allocators"), s.allocators.length > 0 && [el("h2", "Host allocators"), el("table",
    el("tr", ["Name", "Kind", "Size", "Used", "Peak", "Live", "Failures", "Fragmentation"].map(name => el("th", name))),
    s.allocators.map(a => el("tr", [
      nameOf(a.name), a.kind, size(a.size), size(a.used), size(a.peak), number(a.live), number(a.failures), percent(a.fragmentation, 1),
    ].map(value => el("td", value)))))]);
}

function budgetBar(s, b) {
  const peak = Math.max(b.peak, b.used), scale = Math.max(peak, b.limit), over = b.limit > 0 && peak > b.limit;
  const ofCategory = () => [...s.colors].find(([name]) => name.toLowerCase() === b.name.toLowerCase())?.[1] ?? grey;
  const color = over ? "var(--bad)" : b.category ? ofCategory() : palette[b.name === "ram" ? 2 : 0];
  const room = !b.limit ? "no limit" : over ? `over by ${size(peak - b.limit)}` : `${size(b.limit - peak)} headroom`;
  return el("div.budget",
    el("div.split", el("b", b.category ? `category ${b.name}` : placeOf(b.name)),
      el("span", size(b.used), b.limit > 0 && el("span.dim", ` of ${size(b.limit)}`))),
    css(el("div.bar",
      css(el("i.peak"), { width: percent(peak, scale) }), css(el("i"), { width: percent(b.used, scale) }),
      b.limit > 0 && css(el("i.limit"), { left: percent(b.limit, scale) })), { "--c": color }),
    el("div.split.dim", el("span", `peak ${size(peak)}`, b.limit > 0 && ` (${percent(peak, b.limit)})`), el(over ? "b.bad" : "span", room)),
    s.reserved.filter(r => !b.category && r.budget === b.name).map(r => el("div.dim", `${size(r.bytes)} reserved for ${r.name}`)));
}
