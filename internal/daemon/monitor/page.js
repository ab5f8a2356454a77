// The daemon writes the whole page. This fetches it again, searches and sorts that copy, and patches what is shown.

const refreshMs = 1000, oldAfterMs = 3000, giveUpMs = 10000, stalledAfterMs = 3000;
const main = document.querySelector("main"), link = document.getElementById("link");
const search = document.getElementById("search"), restart = document.getElementById("restart");

let latest = main.cloneNode(true); // as the daemon last sent it
let readAt = new Date(), failed = false;
let order = null; // {column, descending}, or null for oldest first
let progress = new Map(); // for each client's key: its count of frames, and since when

function draw() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const card of latest.querySelectorAll("details.card:has(table)")) {
    const rows = Array.from(card.querySelectorAll("table [data-id], tbody[data-key]"));
    for (const row of rows) row.hidden = !words.every(word => searchText(row).includes(word));
    card.querySelector(".found").textContent = words.length ? `${rows.filter(row => !row.hidden).length} of ${rows.length} match.` : "";
  }
  latest.querySelectorAll(".clients").forEach(sort);
  patch(main, latest);
  tell();
}

function searchText(row) {
  const parts = row.dataset.id ? [row.dataset.name, row.dataset.pid, row.dataset.state] : Array.from(row.querySelectorAll("td"), cell => cell.textContent);
  return parts.join(" ").toLowerCase();
}

const compare = new Intl.Collator("en", {numeric: true}).compare;

function sort(table) {
  for (const head of table.querySelectorAll("[data-sort]")) {
    head.ariaSort = head.dataset.sort !== order?.column ? null : order.descending ? "descending" : "ascending";
  }
  const body = table.tBodies[0], column = order?.column ?? "id", sign = order?.descending ? -1 : 1;
  const rows = Array.from(body.rows, row => ({row, value: row.dataset[column], id: Number(row.dataset.id)}));
  rows.sort((a, b) => sign * compare(a.value, b.value) || a.id - b.id);
  if (rows.some(({row}, i) => row !== body.rows[i])) body.append(...rows.map(({row}) => row));
}

// sortBy goes from the order that is most use, to its reverse, and back to oldest first.
function sortBy(column) {
  const descending = column !== "name" && column !== "pid";
  if (order?.column !== column) order = {column, descending};
  else order = order.descending === descending ? {column, descending: !descending} : null;
  getSelection().removeAllRanges(); // selected rows would not move
  draw();
}

// markStalled notes the clients that answer the daemon, but whose count of frames stands still.
function markStalled() {
  const before = progress;
  progress = new Map();
  for (const row of latest.querySelectorAll("tr[data-id]:not(.stopped)")) {
    const {key, frames} = row.dataset, since = before.get(key)?.frames === frames ? before.get(key).since : readAt;
    progress.set(key, {frames, since});
    if (frames === "0" || readAt - since < stalledAfterMs) continue;
    const note = document.createElement("small");
    note.textContent = "no new frames";
    row.querySelector(".state").append(note);
    row.dataset.state += ", " + note.textContent;
  }
}

function clock(date) {
  return date.toDateString() === new Date().toDateString() ? date.toLocaleTimeString() : date.toLocaleString();
}

// tell says how fresh the figures are.
function tell() {
  const old = failed || new Date() - readAt > oldAfterMs;
  let message = "Live";
  if (old) message = `${failed ? "The daemon does not answer" : "Waiting for the daemon"}. These figures are old, from ${clock(readAt)}.`;
  else if (main.querySelector("[data-old]")) message = "Live, but what is selected is old";
  if (link.textContent !== message) link.textContent = message;
  document.body.classList.toggle("lost", old);
  document.title = old && !document.hidden ? "resmgr daemon (old figures)" : "resmgr daemon";
}

async function fetchMain() {
  const response = await fetch(location.pathname, {signal: AbortSignal.timeout(giveUpMs)});
  const html = await response.text();
  if (!response.ok || !html.trimEnd().endsWith("</html>")) return null; // a daemon that is ending may send half
  return new DOMParser().parseFromString(html, "text/html").querySelector("main[data-started]");
}

async function refresh() {
  const next = await fetchMain().catch(() => null);
  failed = !next;
  if (failed) return tell();
  if (next.dataset.started !== latest.dataset.started) {
    restart.hidden = false;
    restart.firstChild.textContent = `The daemon restarted at ${clock(new Date(Number(next.dataset.started)))}. Earlier exits are no longer listed.`;
    progress.clear();
  }
  latest = next;
  readAt = new Date();
  markStalled();
  draw();
}

async function poll() {
  try {
    if (!document.hidden) await refresh();
  } finally {
    setTimeout(poll, refreshMs);
  }
}

// moveAmongClients lets a table of any length be one stop of the Tab key.
function moveAmongClients(event) {
  const step = {ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity}[event.key];
  const names = Array.from(event.target.closest(".rows")?.querySelectorAll("tr:not([hidden]) summary") ?? []);
  if (!step || !names.length) return;
  event.preventDefault();
  const name = names[Math.max(0, Math.min(names.indexOf(event.target) + step, names.length - 1))];
  name.focus({preventScroll: true});
  name.scrollIntoView({block: "nearest"});
}

document.onkeydown = event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === search) return;
  if (event.key !== "/") return moveAmongClients(event);
  event.preventDefault();
  search.focus();
  search.select();
};
main.onclick = event => {
  const head = event.target.closest("[data-sort]");
  if (head) sortBy(head.dataset.sort);
};
restart.querySelector("button").onclick = () => {
  restart.hidden = true;
  main.focus({preventScroll: true});
};
search.oninput = draw;
document.onvisibilitychange = tell;
setInterval(tell, refreshMs / 2);
markStalled();
draw();
setTimeout(poll, refreshMs);
