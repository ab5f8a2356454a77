// The theme is the system's until the user chooses one, which the browser then keeps.

function setUpTheme() {
  const name = "resmgr-theme", prefersDark = matchMedia("(prefers-color-scheme: dark)");
  let chosen;
  const apply = () => {
    const dark = chosen ? chosen === "dark" : prefersDark.matches;
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    fill($("theme"), dark ? "Light theme" : "Dark theme");
  };
  try { chosen = localStorage.getItem(name); } catch { /* a browser may deny a file its storage */ }
  $("theme").onclick = () => {
    chosen = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    apply();
    try { localStorage.setItem(name, chosen); } catch { /* as above */ }
  };
  prefersDark.onchange = apply;
  apply();
}
