// Refreshes the page of a running program, and tells how old its figures are.

const live = document.documentElement.dataset.live === "true";
const oldAfter = 10; // seconds
const latest = { time: Date.now(), failure: "", request: null };

function showAge() {
  const seconds = Math.floor((Date.now() - latest.time) / 1000), time = new Date(latest.time).toLocaleTimeString();
  const age = seconds < 120 ? `${seconds} s` : seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
  update($("taken"), `As of ${time}`);
  update($("failure"), latest.failure && `Not refreshed: ${latest.failure}. `);
  update($("age"), `These figures are ${age} old.`);
  $("old").hidden = !latest.failure && seconds < oldAfter;
  document.body.classList.toggle("failed", !!latest.failure);
}

async function fetchSnapshot() {
  const answer = await fetch("?format=data", { signal: AbortSignal.timeout(60_000) }).catch(() => null);
  try {
    if (!answer?.ok) throw new Error(answer ? await answer.text() : "the program does not answer");
    show(await answer.json());
    Object.assign(latest, { time: Date.now(), failure: "" });
  } catch (error) {
    latest.failure = clip(error.message.trim(), 200) || `status ${answer.status}`;
  }
  latest.request = null;
  showAge();
}

// refresh asks once at a time, so that answers cannot pass each other.
const refresh = () => latest.request ??= fetchSnapshot();

async function follow() {
  if ($("follow").checked && !document.hidden) await refresh();
  setTimeout(follow, 2000);
}

function setUpLive() {
  $("live").hidden = false;
  $("refresh").onclick = refresh;
  showAge();
  setInterval(showAge, 1000);
  follow();
}
