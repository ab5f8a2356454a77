// The table of levels by profiles, which chooses the report that the rest of the page shows.

function showLevels(rows) {
  const cells = rows.flat(), faulty = cells.filter(c => !c.report.fits);
  const incomplete = cells.filter(c => c.report.failed?.length || c.report.unread?.length);
  for (const c of cells) {
    c.button = el("button." + verdictOf(c.report)[1], c.verdict);
    c.button.onclick = () => {
      for (const other of cells) attrs(other.button, { "aria-pressed": other === c });
      Object.assign(scope, everything);
      table.filled.clear();
      table.chosen = table.selected = null;
      show(structuredClone(c.report));
      $("device").prepend(el("b", c.level), " · ");
    };
  }
  const heading = (scope, name) => attrs(el("th", name), { scope });
  fill($("levels"),
    el("div.head", el("h2", "Levels by profiles"), el("span.dim",
      `${number(faulty.length)} of ${count(cells.length, "cell")} ${faulty.length === 1 ? "does" : "do"} not fit`,
      incomplete.length > 0 && `, and ${number(incomplete.length)} ${incomplete.length === 1 ? "is" : "are"} incomplete`,
      ". Each gives the headroom in its tightest budget; choose one for its report.",
      cells.some(c => c.report.files?.some(f => f.computed)) && " A * marks sizes that are computed from how files ship.")),
    el("div.scroll", el("table",
      el("tr", heading("col", "Level"), rows[0].map(c => heading("col", c.report.profile))),
      rows.map(row => el("tr", heading("row", row[0].level), row.map(c => el("td", c.button)))))));
  (faulty[0] ?? incomplete[0] ?? cells[0]).button.onclick();
}
