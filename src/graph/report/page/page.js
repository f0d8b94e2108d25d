// The page is whole without this. It adds sorting, and opens the sections that are linked to or printed.
for (const table of document.querySelectorAll("table.sortable")) {
  const heads = [...table.tHead.rows[table.tHead.rows.length - 1].cells];
  heads.forEach((head, column) => {
    // A real button would be blank where a printed table repeats its headings.
    const button = Object.assign(document.createElement("span"), { role: "button", tabIndex: 0 });
    button.onkeydown = (event) => void (event.key === "Enter" && button.click());
    button.append(...head.childNodes);
    head.append(button);
    button.onclick = () => {
      const order = head.getAttribute("aria-sort");
      const isText = column === 0 || head.classList.contains("text");
      const rising = order ? order === "descending" : isText;
      const number = (row) => {
        const digits = text(row).replaceAll(",", "");
        return /^\d/.test(digits) ? parseFloat(digits) : (rising ? 1 : -1) * Number.MAX_SAFE_INTEGER;
      };
      const text = (row) => row.cells[column].textContent;
      const compare = (a, b) => (isText ? text(a).localeCompare(text(b)) : number(a) - number(b));
      const body = table.tBodies[0];
      body.append(...[...body.rows].sort((a, b) => (rising ? compare(a, b) : compare(b, a))));
      heads.forEach((other) => other.removeAttribute("aria-sort"));
      head.setAttribute("aria-sort", rising ? "ascending" : "descending");
    };
  });
}
function reveal(hash) {
  for (let part = document.getElementById(hash.slice(1)); part; part = part.parentElement) {
    if (part.localName === "details") part.open = true;
  }
}
addEventListener("click", (event) => reveal(event.target.hash ?? ""));
reveal(location.hash);
let closed = [];
addEventListener("beforeprint", () => {
  closed = [...document.querySelectorAll("details:not([open])")];
  closed.forEach((section) => (section.open = true));
});
addEventListener("afterprint", () => closed.forEach((section) => (section.open = false)));
