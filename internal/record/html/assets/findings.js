// Leaks, duplicates, findings and advice. A kind that is not known here is shown by its name.

function waste(d) {
  if (d.kind === "ram+vram") return d.bytes;
  return d.shared || d.kind === "reupload" ? 0 : d.bytes * Math.max(d.copies - 1, 0);
}

function showFindings(s) {
  const names = (all, most, unlisted = 0) => [joined((all ?? []).slice(0, most).map(nameOf), ", "), all?.length > most && ` and ${number(all.length - most + unlisted)} more`];
  // A run keeps only so many names, so that it cannot tell how many more there are.
  const named = (item, most) => s.run && item.names?.length > most && item.names.length + (item.more_names ?? 0) < item.count ?
    [names(item.names.slice(0, most), most), " and more"] : names(item.names, most, item.more_names);
  const path = p => el("div", el("p", `${number(p.count)} of them, ${size(p.bytes)}`), stackList(p.stack));
  // An entry is about one resource, or else about a line, whose names change.
  const ofResource = item => !item.stack?.length || item.copies || ["ping-pong", "unavailable"].includes(item.kind);
  const identity = item => JSON.stringify([item.kind, item.stack, ofResource(item) && item.names?.[0]]);
  // One that is open stays in view when others pass it.
  const open = new Set([...$("findings").querySelectorAll("details[open]")].map(e => e.keyName));
  const inView = items => Math.max(4, open.size && items.slice(0, 200).findLastIndex(item => open.has(identity(item))) + 1);
  const entry = (tone, kind, item, what) => keyed(identity(item), el("details",
    el("summary", el("span.badge." + tone, kind), !s.run?.objects?.some(c => c.kind === item.kind) && el("b", size(item.bytes)), el("span", what),
      el("span.dim", named(item, 3)), el("code", siteOf(item.stack))),
    el("div", item.objects?.length > 0 && el("div.objects", item.objects.map(objectCard)), item.names?.length > 3 && el("p.dim", named(item, 200)),
      item.holds?.length > 0 && el("p", "Still holds ", names(item.holds.slice(0, 20), 20), item.holds.length > 20 && " and more"),
      item.paths?.length > 0 ? some(item.paths, 8, path, identity(item)) : stackList(item.stack) || el("p.dim", "No stack was recorded."),
      item.through?.length > 0 && [el("p.dim", "By way of"), stackList(item.through)])));

  const held = l => `${count(l.count, l.kind !== "memory" ? l.kind : s.run ? "allocation" : "memory range")} ${l.retained ? "retained and " : ""}never released`;
  const leak = (l, i) => Object.assign(entry("bad", s.cut_off && !l.proven ? "alive" : "leak", l, held(l)), { open: i === 0 });
  const duplicate = d => entry(d.shared && d.kind === "content" ? "good" : "warn", d.kind === "content" ? "duplicate" : d.kind, d,
    d.kind === "reupload" ? `uploaded ${count(d.copies, "time")}` : d.kind === "ram+vram" ? "in both RAM and VRAM" :
      d.shared ? "shared, held once" : `held ${count(d.copies, "time")}, ${size(waste(d))} wasted`);
  const finding = f => entry(f.kind === "unloadable" ? "bad" : "warn", f.kind, f, [f.detail, f.count > 1 && `(${number(f.count)}×)`].filter(Boolean).join(" "));
  const change = c => el("p", el("b", size(c.saves)), ` ${nameOf(c.name)}: `, [
    c.same_as && `use ${c.same_as}`, c.format && `as ${c.format}`,
    c.drop_levels && `drop ${count(c.drop_levels, "level")}, to ${c.width}×${c.height}`,
    c.indices_16 && "16-bit indices", c.quantise && "quantise attributes",
  ].filter(Boolean).join("; "));
  const advice = a => Object.assign(el("details",
    el("summary", el("span.badge." + (a.fits ? "good" : "warn"), a.kind), el("b", `saves ${size(a.saves)}`), a.fits ? "and fits" : "which is not enough"),
    el("div", some(a.changes ?? [], 20, change, a.kind), a.rules?.includes("[[rules]]") && el("p", "Add to the end of the profile:"),
      a.rules && el("pre", a.rules.trimEnd().split("\n").map(line => new Text(plain(line) + "\n"))))), { open: a.fits });

  update($("findings"), [
    ["Failed, and left out of every sum", s.failed, why => el("p.bad", why)],
    ["Not read, and left out of every sum", s.unread, u => el("p.bad", `${u.path} (${u.kind})`)],
    [s.cut_off ? "Alive at the end" : "Leaks", s.leaks, leak],
    ["Alive at exit, with their device or context", s.run?.alive_at_exit ?? [], l => entry("warn", "alive", l, held(l))],
    ["Duplicates", s.duplicates, duplicate],
    ["Findings", s.findings, finding], ["Ways to make it fit, each on its own", s.advice, advice],
    ["Not checked", s.run?.not_checked ?? [], u => el("p.dim", u.what + (u.count ? ` (${count(u.count, "object")})` : ""))],
  ].filter(([, items]) => items.length).map(([title, items, render], i) =>
    keyed(title, el("div", css(el("h2", title, " ", el("span.dim", number(items.length))), { "margin-top": i ? "12px" : 0 }), some(items, inView(items), render, title)))));
}
