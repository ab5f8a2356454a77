"use strict";
// Elements, and the wording of names and sizes.

const $ = id => document.getElementById(id);

// plain spells out what would reorder or hide a line, as the text report does.
const plain = s => String(s).replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, c => {
  const code = c.charCodeAt(0), hex = code.toString(16);
  return { 9: "\\t", 10: "\\n", 13: "\\r" }[code] ?? (code < 128 ? "\\x" + hex.padStart(2, "0") : "\\u" + hex.padStart(4, "0"));
});

// clip drops the middle of a text that is longer than most.
const clip = (s, most) => s.length <= most ? s : `${s.slice(0, most / 3)}…${s.slice(-2 * most / 3)}`.toWellFormed();

// append is the way by which strings enter the document: as text.
function append(parent, children) {
  for (const c of children) {
    if (Array.isArray(c)) append(parent, c);
    else if (c) parent.append(c instanceof Node ? c : plain(clip(String(c), 3000)));
  }
  return parent;
}

function fill(parent, ...children) {
  parent.replaceChildren(append(document.createDocumentFragment(), children));
  return parent;
}

function el(spec, ...children) {
  const [tag, ...classes] = spec.split("."), e = document.createElement(tag);
  if (classes.length) e.className = classes.join(" ");
  return append(e, children);
}

function attrs(e, values) {
  for (const name in values) e.setAttribute(name, plain(values[name]));
  return e;
}

function css(e, values) {
  for (const name in values) e.style.setProperty(name, values[name]);
  return e;
}

// selectedAt is the node at which the selected text starts. Asking for it when drawing would force a layout.
let selectedAt = null;
document.addEventListener("selectionchange", () => { selectedAt = getSelection().anchorNode; });

// keyed names an element among its siblings, so that update finds it again wherever it has moved.
const keyed = (name, e) => Object.assign(e, { keyName: String(name) });

// update is fill for what is drawn again. It keeps the nodes that are there and changes them to match,
// so that the focus, scrolling, selected text and open <details> stay. A new element may thus be thrown
// away: its handlers must reach it through their event, or else it must be marked as `whole`.
function update(parent, ...children) {
  const focused = document.activeElement, inside = parent.contains(focused);
  patchChildren(parent, el("div", ...children), selectedAt);
  if (inside && focused !== document.activeElement) { // it has moved, or gone
    (focused.isConnected ? focused : parent.querySelector("[tabindex='0'], summary, button:not([tabindex])"))?.focus({ preventScroll: true });
  }
  return parent;
}

// nodesIn is several times as fast as spreading childNodes.
function nodesIn(parent) {
  const nodes = [];
  for (let n = parent.firstChild; n; n = n.nextSibling) nodes.push(n);
  return nodes;
}

function patchChildren(parent, model, anchor) {
  if (!parent.firstChild && !model.firstChild) return;
  const name = n => n.nodeName + (n.keyName ?? ""), spare = Map.groupBy(nodesIn(parent).reverse(), name);
  const nodes = nodesIn(model).map(n => n.whole ? n : patch(spare.get(name(n))?.pop(), n, anchor));
  for (const left of spare.values()) for (const n of left) n.remove();
  // Text that is moved is no longer selected, so the others move around it.
  let at = parent.firstChild;
  for (const n of nodes) {
    if (n === at || n.parentNode === parent && n.contains(anchor)) at = n.nextSibling;
    else parent.insertBefore(n, at);
  }
}

const unpatched = ["open", "width", "height"]; // the user's choice, and a canvas's pixels
const handlers = ["onclick", "onkeydown", "onfocus", "onpointermove", "onpointerleave"];

function patch(old, model, anchor) {
  if (!old) return model;
  if (old instanceof Text) {
    if (old.data !== model.data) old.data = model.data;
    return old;
  }
  const wanted = model.getAttributeNames();
  for (const name of old.getAttributeNames()) if (!wanted.includes(name) && !unpatched.includes(name)) old.removeAttribute(name);
  for (const name of wanted) {
    const value = model.getAttribute(name);
    if (unpatched.includes(name) || value === old.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = value; // the page's policy forbids the attribute
    else old.setAttribute(name, value);
  }
  for (const name of handlers) if (old[name] !== model[name]) old[name] = model[name];
  Object.assign(old, model);
  patchChildren(old, model, anchor);
  return old;
}

// unfolded is how much of each named list the user has asked to see.
const unfolded = new Map();

// some shows the first of a long list, and a button for more. A list that has a name stays unfolded when it is drawn again.
function some(items, most, render, name, from = 0) {
  const to = Math.max(from + most, unfolded.get(name) ?? 0), shown = items.slice(from, to).map((item, i) => render(item, from + i));
  if (items.length <= to) return shown;
  const more = el("button.more", `Show more (${number(items.length - to)} left)`);
  more.onclick = e => {
    if (name) unfolded.set(name, to + 200);
    const rest = some(items, 200, render, name, to);
    e.currentTarget.replaceWith(...rest);
    (rest[0].querySelector("summary, button, [tabindex]") ?? attrs(rest[0], { tabindex: -1 })).focus({ preventScroll: true });
  };
  return [...shown, more];
}

function size(n) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let u = 0;
  for (; n >= 1023.95 && u < units.length - 1; u++) n /= 1024;
  return `${n.toFixed(u ? 1 : 0)} ${units[u]}`;
}

const number = new Intl.NumberFormat("en-US").format;
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (part, whole) => `${(100 * part / (whole || 1)).toFixed(1)}%`;
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);
// tally counts the resources of some rows. In a page of very many, a row may have members.
const tally = rows => sum(rows, r => r.members || 1);
const highest = (items, of) => items.reduce((most, item) => Math.max(most, of(item)), 0);
const clamp = (n, low, high) => Math.max(low, Math.min(n, high));
const nameOf = name => clip(name || "(unnamed)", 300);
const joined = (parts, between) => parts.filter(Boolean).map((part, i) => [i > 0 && between, part]);
// ending shows as much of a name's end as fits, since names share their beginnings.
const ending = name => el("span.ending", attrs(el("bdi", name), { dir: "ltr" }));
const placeOf = where => ({ vram: "VRAM", ram: "RAM" })[where] ?? where;
const heldIn = where => where === "disk" ? "on disk" : `in ${placeOf(where)}`;
const siteOf = stack => stack?.length ? stack[0].file.split(/[\\/]/).pop() + (stack[0].line ? `:${stack[0].line}` : "") : "";
const stackList = stack => stack?.length > 0 &&
  el("ol.stack", stack.map(f => el("li", f.line ? `${f.file}:${f.line} ` : `${f.file} `, el("span.dim", f.func))));

// Mid tones, which stand out from both themes.
const palette = ["#4c8dea", "#e8923a", "#35b08a", "#a678e2", "#e2668f", "#3db4cf", "#b3ab34", "#c57a5c", "#7484d8", "#74b347"];
const grey = "#8b95a3";
const key = (color, ...label) => css(el("span.key", ...label), { "--c": color });

// stepped gives the index that a key leads to, or undefined for a key that does not move.
function stepped(event, at, length, back, forward) {
  const to = { [back]: at - 1, [forward]: at + 1, PageUp: at - 16, PageDown: at + 16, Home: 0, End: length - 1 }[event.key];
  if (to === undefined || !length || event.altKey || event.metaKey) return undefined;
  event.preventDefault();
  return clamp(to, 0, length - 1);
}

// focusCell moves the one stop for Tab that a view has, however many cells there are.
function focusCell(cell, ...about) {
  for (const other of cell.parentNode.children) other.tabIndex = other === cell ? 0 : -1;
  cell.focus();
  const box = cell.getBoundingClientRect();
  tip(box.left, box.top + 4, ...about);
}

function tip(x, y, ...lines) {
  const t = fill($("tip"), lines.filter(Boolean).map(line => el("div", line)));
  t.hidden = false;
  css(t, { left: 0, top: 0 });
  css(t, {
    left: clamp(x + 14, 0, innerWidth - t.offsetWidth - 20) + "px",
    top: (y + 20 + t.offsetHeight > innerHeight ? y - t.offsetHeight - 10 : y + 16) + "px",
  });
}
const hideTip = () => { $("tip").hidden = true; };

function shapeOf(r) {
  if (!r.width) return r.members ? count(r.members, "resource") : r.kind;
  return `${r.width}×${r.height}` + (r.depth > 1 ? `×${r.depth}` : "") + (r.faces > 1 ? " cube" : "") +
    (r.layers > 1 ? `, ${r.layers} layers` : "") + (r.samples > 1 ? `, ${r.samples} samples` : "") +
    (r.virtual ? ", virtual" : r.resident < r.levels ? `, ${r.resident} of ${r.levels} levels` : r.levels > 1 ? `, ${r.levels} levels` : "");
}
const sizeOf = r => (r.estimated ? "~" : "") + size(r.bytes);
const describe = r => [nameOf(r.name), [sizeOf(r), r.where === "disk" ? "left by its eviction to disk" : heldIn(r.where), "·", shapeOf(r), r.format].join(" ")];
