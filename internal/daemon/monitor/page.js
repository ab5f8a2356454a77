"use strict";
const link = document.getElementById("link");

function show(message, lost) {
  if (link.textContent !== message) link.textContent = message;
  document.body.classList.toggle("lost", lost);
}

async function refresh() {
  const response = await fetch(location.pathname, {signal: AbortSignal.timeout(5000)});
  if (!response.ok) throw new Error(response.statusText);
  const next = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  const main = document.querySelector("main");
  if (!getSelection().isCollapsed) return show("Paused while text is selected", false);
  const offsets = Array.from(main.children, section => section.scrollLeft);
  main.replaceWith(next);
  Array.from(next.children).forEach((section, i) => { section.scrollLeft = offsets[i] ?? 0; });
  show("Live", false);
}

async function poll() {
  if (!document.hidden) await refresh().catch(() => show("The daemon does not answer. These figures are old.", true));
  setTimeout(poll, 1000);
}
poll();
