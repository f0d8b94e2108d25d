// The query editor. Results go into the page as text, never as markup.
(() => {
  const editor = document.getElementById("editor");
  if (!editor) return;
  const MAX_ROWS_SHOWN = 1000;
  const [answer, status, examples] = ["answer", "status", "examples"].map((id) => document.getElementById(id));
  const prefixes = [...document.querySelectorAll("#prefixes li")].map((item) => item.dataset);
  let running;

  function element(name, ...content) {
    const made = document.createElement(name);
    made.append(...content);
    return made;
  }

  function term(binding) {
    const known = binding?.type === "uri" && prefixes.find(({ namespace }) => binding.value.startsWith(namespace));
    if (!known) return binding?.value ?? "";
    const rest = binding.value.slice(known.namespace.length);
    const page = { entity: "entity?id=", phrase: "entity?id=phrase:", new: "entity?id=new:", relation: "relation?name=" }[known.prefix];
    const shown = element(page ? "a" : "span", `${known.prefix}:${rest}`);
    if (page) shown.href = page + rest;
    return shown;
  }

  function table({ head, results, boolean }) {
    if (!results) return element("pre", String(boolean));
    const count = results.bindings.length;
    status.textContent = `${count} ${count === 1 ? "row" : "rows"}${count > MAX_ROWS_SHOWN ? `; the first ${MAX_ROWS_SHOWN} are shown` : ""}`;
    const row = (bindings) => element("tr", ...head.vars.map((name) => element("td", term(bindings[name]))));
    const header = element("tr", ...head.vars.map((name) => element("th", name)));
    return element("table", header, ...results.bindings.slice(0, MAX_ROWS_SHOWN).map(row));
  }

  async function ask(accept, show) {
    running?.abort();
    running = new AbortController();
    status.textContent = "Running…";
    try {
      const headers = { "Content-Type": "application/sparql-query", Accept: `${accept}, text/turtle` };
      const response = await fetch("sparql", { method: "POST", headers, body: editor.elements.query.value, signal: running.signal });
      const text = await response.text();
      status.textContent = "";
      if (!response.ok) throw new Error(text);
      show(text, response.headers.get("Content-Type").startsWith("text/turtle"));
    } catch (error) {
      if (error.name === "AbortError") return;
      status.textContent = "";
      answer.replaceChildren(Object.assign(element("pre", error.message), { className: "failed" }));
    }
  }

  editor.onsubmit = (event) => {
    event.preventDefault();
    history.replaceState(null, "", `?q=${encodeURIComponent(editor.elements.query.value)}`);
    ask("application/sparql-results+json", (text, isGraph) => answer.replaceChildren(isGraph ? element("pre", text) : table(JSON.parse(text))));
  };
  editor.onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) ? editor.requestSubmit() : undefined;
  examples.onchange = () => {
    if (!examples.value) return;
    editor.elements.query.value = examples.value;
    editor.requestSubmit();
  };
  document.getElementById("download").onclick = () =>
    ask("text/csv", (text, isGraph) => {
      const file = { href: URL.createObjectURL(new Blob([text])), download: isGraph ? "answer.ttl" : "answer.csv" };
      Object.assign(element("a"), file).click();
    });
})();
