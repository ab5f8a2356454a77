"use strict";

// patch makes the element shown like next, and touches only what differs, so that focus, scrolling and open details stay.
// What the user has selected stays too: if it is out of date, it gets the attribute data-old.
function patch(shown, next) {
  const selection = getSelection();
  const range = selection.isCollapsed ? null : selection.getRangeAt(0);
  const focused = document.activeElement;
  const selected = node => range?.intersectsNode(node);

  function update(node, model) {
    if (node.isEqualNode(model)) return;
    if (node.nodeType === Node.ELEMENT_NODE) {
      updateAttributes(node, model);
      updateChildren(node, model);
    } else if (selected(node)) {
      markOld(node);
    } else {
      node.data = model.data;
    }
  }

  function updateChildren(parent, model) {
    const have = childrenByKey(parent), want = childrenByKey(model);
    for (const [key, node] of have) {
      if (want.has(key)) continue;
      if (selected(node)) markOld(node);
      else remove(node);
    }
    let place = parent.firstChild;
    for (const [key, child] of want) {
      const node = have.get(key);
      if (!node) {
        parent.insertBefore(document.importNode(child, true), place);
        continue;
      }
      update(node, child);
      if (node === place) {
        place = node.nextSibling;
      } else if (!node.contains(focused) && !selected(node)) {
        parent.insertBefore(node, place);
      } else if (place && place.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING) {
        place = node.nextSibling; // a move would lose the focus or the selection, so the others go around it
      }
    }
  }

  update(shown, next);
}

function updateAttributes(node, model) {
  for (const name of node.getAttributeNames()) {
    if (name !== "open" && !model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const name of model.getAttributeNames()) {
    const value = model.getAttribute(name);
    if (name !== "open" && node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
}

// childrenByKey numbers the children that have the same tag and data-key.
function childrenByKey(parent) {
  const children = new Map(), counts = new Map();
  for (let child = parent.firstChild; child; child = child.nextSibling) {
    const key = `${child.nodeName} ${child.getAttribute?.("data-key") ?? ""}`, count = counts.get(key) ?? 0;
    counts.set(key, count + 1);
    children.set(`${count} ${key}`, child);
  }
  return children;
}

function markOld(node) {
  (node.nodeType === Node.ELEMENT_NODE ? node : node.parentElement).setAttribute("data-old", "");
}

// remove hands the focus of what goes to a neighbour, or else to what is around it.
function remove(node) {
  if (node.contains(document.activeElement)) {
    const heirs = [node.nextElementSibling, node.previousElementSibling].map(sibling => sibling?.querySelector("summary"));
    (heirs.find(heir => heir?.checkVisibility()) ?? node.parentElement.closest("[tabindex]")).focus({preventScroll: true});
  }
  node.remove();
}
