// What a watched program's object is: its usage, its frames and its thumbnail.

const usageOf = r => r.life?.usage?.join(", ") ?? "";
const lifeOf = r => [
  usageOf(r), `made in frame ${number(r.life.made)}`,
  r.kind !== "memory" && (r.life.last_used ? `last used in frame ${number(r.life.last_used)}` : "no use seen"),
].filter(Boolean).join(" · ");
const thumbnailOf = r => r.life?.thumbnail && attrs(el("img.thumbnail"), { src: "data:image/png;base64," + r.life.thumbnail, alt: "" });

// objectCard takes one of the objects of a leak or a duplicate.
const objectCard = r => r.life && el("div.object", thumbnailOf(r), el("div", el("b", nameOf(r.name)),
  el("div.dim", `${sizeOf(r)} · ${shapeOf({ ...r, resident: r.resident_levels })} ${r.format}`), el("div.dim", lifeOf(r))));
