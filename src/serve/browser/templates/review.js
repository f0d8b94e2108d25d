// Verdicts from buttons and keys. The page moves on only when the server has the verdict on disk.
(() => {
  const panel = document.getElementById("verdicts");
  if (!panel) return;
  const [token, outcome] = ["token", "outcome"].map((id) => document.getElementById(id));
  const given = JSON.parse(sessionStorage.getItem("verdicts") ?? "[]");
  const undo = panel.querySelector("[data-verdict=undone]");
  const describe = (last) => `Saved as ${last.verdict}: ${last.fact}`;
  let isBusy = false;
  undo.disabled = !given.length;
  outcome.textContent = given.length ? describe(given.at(-1)) : "";
  if (token) token.value = sessionStorage.getItem("token") ?? "";

  async function give(verdict) {
    if (isBusy) return;
    isBusy = true;
    const isUndo = verdict === "undone";
    const current = { verdict, key: panel.dataset.key, fact: document.querySelector("h1").textContent, page: location.href };
    const about = isUndo ? given.at(-1) : current;
    try {
      const headers = { "Content-Type": "application/json" };
      if (token) headers.Authorization = `Bearer ${token.value.trim()}`;
      const response = await fetch("verdicts", { method: "POST", headers, body: JSON.stringify({ verdict, key: about.key }) });
      if (response.status === 401) token?.focus();
      if (!response.ok) throw new Error(await response.text());
      if (token) sessionStorage.setItem("token", token.value);
      sessionStorage.setItem("verdicts", JSON.stringify(isUndo ? given.slice(0, -1) : [...given.slice(-99), current]));
      about.page === location.href ? location.reload() : location.replace(about.page);
    } catch (error) {
      outcome.textContent = `Not saved: ${error.message}`;
      outcome.className = "failed";
      isBusy = false;
    }
  }

  panel.querySelectorAll("button").forEach((button) => (button.onclick = () => give(button.dataset.verdict)));
  token?.addEventListener("keydown", (event) => event.key === "Enter" && token.blur());
  addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches?.("input")) return;
    [...panel.querySelectorAll("button")].find((button) => button.dataset.press === event.key.toLowerCase())?.click();
  });
})();
