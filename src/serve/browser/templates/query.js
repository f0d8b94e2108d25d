// The query editor. Results go into the page as text, never as markup.
(() => {
  const editor = document.getElementById("editor");
  if (!editor) return;
  const MAX_ROWS_SHOWN = 1000;
  // A cell with more characters gets a wider column, or its row would fill a phone's screen.
  const LONG_TEXT = 60;
  // A longer query is kept in the history alone, since a server refuses a long address.
  const MAX_QUERY_IN_ADDRESS = 2000;
  const [answer, status, examples, download, restore] = ["answer", "status", "examples", "download", "restore"].map((id) => document.getElementById(id));
  const query = editor.elements.query;
  const prefixes = [...document.querySelectorAll("#prefixes li")].map((item) => item.dataset);
  let running;

  function element(name, ...content) {
    const made = document.createElement(name);
    made.append(...content);
    return made;
  }

  function term(binding, names) {
    if (binding?.type !== "uri") return binding?.value ?? "";
    const known = prefixes.find(({ namespace }) => binding.value.startsWith(namespace));
    const short = known ? `${known.prefix}:${binding.value.slice(known.namespace.length)}` : binding.value;
    const named = names[binding.value];
    if (!named) return short;
    return element("span", Object.assign(element("a", named.name), { href: named.page }), element("small", short));
  }

  async function table({ head, results, boolean }, signal) {
    if (!results) return { shown: element("pre", String(boolean)), summary: "" };
    const count = results.bindings.length;
    const rows = results.bindings.slice(0, MAX_ROWS_SHOWN);
    const iris = new Set(rows.flatMap(Object.values).filter(({ type }) => type === "uri").map(({ value }) => value));
    const response = await fetch("names", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify([...iris]), signal });
    const names = response.ok ? await response.json() : {};
    const isLong = (binding) => binding?.type === "literal" && binding.value.length > LONG_TEXT;
    const cell = (binding) => Object.assign(element("td", term(binding, names)), { className: isLong(binding) ? "long" : "" });
    const row = (bindings) => element("tr", ...head.vars.map((name) => cell(bindings[name])));
    return {
      shown: element("table", element("tr", ...head.vars.map((name) => element("th", name))), ...rows.map(row)),
      summary: `${count} ${count === 1 ? "row" : "rows"}${count > MAX_ROWS_SHOWN ? `; the first ${MAX_ROWS_SHOWN} are shown` : ""}`,
    };
  }

  function graph(turtle) {
    const isEmpty = !turtle.replace(/^@prefix.*$/gm, "").trim();
    return { shown: element("pre", isEmpty ? "The graph is empty." : turtle), summary: isEmpty ? "0 triples" : "" };
  }

  async function ask(accept, take) {
    running?.abort();
    const { signal } = (running = new AbortController());
    status.textContent = "Running…";
    try {
      const headers = { "Content-Type": "application/sparql-query", Accept: `${accept}, text/turtle` };
      const response = await fetch("sparql", { method: "POST", headers, body: query.value, signal });
      const text = await response.text();
      if (!response.ok) throw new Error(text);
      status.textContent = await take(text, response.headers.get("Content-Type").startsWith("text/turtle"), signal);
    } catch (error) {
      if (error.name === "AbortError") return;
      status.textContent = "";
      answer.replaceChildren(Object.assign(element("pre", error.message), { className: "failed" }));
    }
  }

  function run() {
    ask("application/sparql-results+json", async (text, isGraph, signal) => {
      const { shown, summary } = isGraph ? graph(text) : await table(JSON.parse(text), signal);
      answer.replaceChildren(shown);
      return summary;
    });
  }

  function nameDownload() {
    const words = query.value.replace(/<[^\s>]*>|#.*/g, " ");
    const form = words.match(/(?<![\w:?$])(select|ask|construct|describe)(?![\w:])/i)?.[1] ?? "";
    download.textContent = /construct|describe/i.test(form) ? "Download Turtle" : "Download CSV";
  }

  // Each query that is run is a step of the history, so Back returns to it and to its results.
  function showStep() {
    if (history.state) query.value = history.state.query;
    nameDownload();
    restore.hidden = !sessionStorage.getItem("draft");
    answer.replaceChildren();
    status.textContent = "";
    if (history.state?.hasRun) run();
  }

  function submit() {
    const step = { query: query.value, hasRun: true };
    const address = query.value.length > MAX_QUERY_IN_ADDRESS ? "query" : `?q=${encodeURIComponent(query.value)}`;
    const isNew = history.state?.hasRun && history.state.query !== query.value;
    history[isNew ? "pushState" : "replaceState"](step, "", address);
    nameDownload();
    run();
  }

  editor.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  editor.onkeydown = (event) => void (event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit());
  query.oninput = nameDownload;
  examples.onchange = () => {
    if (!examples.value) return;
    const isExample = [...examples.options].some((option) => option.value.trim() === query.value.trim());
    if (!isExample) sessionStorage.setItem("draft", query.value);
    restore.hidden = !sessionStorage.getItem("draft");
    query.value = examples.value;
    submit();
  };
  restore.onclick = () => {
    query.value = sessionStorage.getItem("draft");
    sessionStorage.removeItem("draft");
    restore.hidden = true;
    examples.value = "";
    nameDownload();
  };
  download.onclick = () =>
    ask("text/csv", (text, isGraph) => {
      const file = { href: URL.createObjectURL(new Blob([text])), download: isGraph ? "answer.ttl" : "answer.csv" };
      Object.assign(element("a"), file).click();
      return `Saved as ${file.download}`;
    });
  addEventListener("popstate", showStep);
  showStep();
})();
