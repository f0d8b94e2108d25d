// Verdicts from buttons and keys. The page moves on only when the server has the verdict on disk.
(() => {
  const panel = document.getElementById("verdicts");
  if (!panel) return;
  // The second half of a double click would land on the next fact, which nobody has read yet.
  const LEAST_MS_BETWEEN_CLICKS = 500;
  const MAX_UNDOS = 100;
  const [token, outcome, reviewer] = ["token", "outcome", "reviewer"].map((id) => document.getElementById(id));
  const undo = panel.querySelector("[data-verdict=undone]");
  // This tab's own verdicts. One whose reply was lost is among them, since the server may have it.
  let given = JSON.parse(sessionStorage.getItem("given") ?? "[]");
  let isBusy = false;

  function remember(verdicts) {
    given = verdicts.slice(-MAX_UNDOS);
    sessionStorage.setItem("given", JSON.stringify(given));
    undo.disabled = !given.length;
  }

  async function send(verdict) {
    const headers = { "Content-Type": "application/json" };
    if (token) headers.Authorization = `Bearer ${token.value.trim()}`;
    const body = JSON.stringify({ ...verdict, reviewer: reviewer.value });
    const response = await fetch("verdicts", { method: "POST", headers, body });
    if (response.status === 401) token?.focus();
    if (!response.ok) throw new Error(await response.text());
    if (token) sessionStorage.setItem("token", token.value);
  }

  function moveOn(message, page) {
    sessionStorage.setItem("outcome", message);
    page === location.href ? location.reload() : location.replace(page);
  }

  async function judge({ verdict, reason }) {
    const { id, key } = panel.dataset;
    const fact = [...document.querySelectorAll("h1 a")].map((link) => link.textContent).join(" · ");
    const said = `${reason ? "wrong link" : verdict}: ${fact}`;
    remember([...given.filter((earlier) => earlier.id !== id), { id, key, said, page: location.href }]);
    await send({ id, key, verdict, reason });
    moveOn(`Saved as ${said}`, location.href);
  }

  async function takeBack() {
    const { id, key, said, page } = given.at(-1);
    await send({ id: `undo-${id}`, key, verdict: "undone", undoes: id });
    remember(given.slice(0, -1));
    moveOn(`Undone, so no longer ${said}`, page);
  }

  async function press(event) {
    const isClick = event.detail > 0;
    const isTooSoon = Date.now() - Number(sessionStorage.getItem("clicked")) < LEAST_MS_BETWEEN_CLICKS;
    if (isBusy || (isClick && (isTooSoon || event.detail === 2))) return;
    if (isClick) sessionStorage.setItem("clicked", Date.now());
    isBusy = true;
    const choice = event.currentTarget.dataset;
    try {
      await (choice.verdict === "undone" ? takeBack() : judge(choice));
    } catch (error) {
      // Only a refusal is sure. Trying again is safe either way.
      outcome.textContent = error instanceof TypeError ? "Not saved, or the reply was lost. Try again; it counts once." : `Not saved: ${error.message}`;
      outcome.className = "failed";
      isBusy = false;
    }
  }

  undo.disabled = !given.length;
  outcome.textContent = sessionStorage.getItem("outcome") ?? "";
  sessionStorage.removeItem("outcome");
  if (token) token.value = sessionStorage.getItem("token") ?? "";
  reviewer.value = localStorage.getItem("reviewer") ?? "";
  reviewer.oninput = () => localStorage.setItem("reviewer", reviewer.value);
  panel.querySelectorAll("button").forEach((button) => (button.onclick = press));
  panel.querySelectorAll("input").forEach((input) => (input.onkeydown = (event) => void (event.key === "Enter" && input.blur())));
  addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.matches?.("input")) return;
    [...panel.querySelectorAll("button")].find((button) => button.dataset.press === event.key.toLowerCase())?.click();
  });
})();
