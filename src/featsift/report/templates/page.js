"use strict";
const section = document.getElementById("columns");
const table = section.querySelector("table");
const search = section.querySelector("input");
const choices = [...section.querySelectorAll("[data-only]")];
const pageSize = Number(table.dataset.pageSize);
const folded = (text) => text.normalize("NFKC").toLowerCase();
const ranked = [...table.tBodies[0].rows].map((row) => ({
  row,
  text: folded(`${row.cells[1].textContent}\n${row.lastElementChild.textContent}`),
}));
let entries = ranked;
let only = "";
let limit = pageSize;

// Only the rows on show stay in the document, which keeps thousands of columns quick.
function show(newLimit) {
  limit = newLimit;
  const wanted = folded(search.value.trim());
  const matches = entries.filter(
    ({ row, text }) => (!only || row.classList.contains(only)) && text.includes(wanted),
  );
  const body = document.createElement("tbody");
  for (const { row } of matches.slice(0, limit)) {
    row.hidden = false;
    body.append(row);
  }
  table.tBodies[0].replaceWith(body);
  const [shown, total] = [body.rows.length, matches.length].map((n) => n.toLocaleString("en"));
  const count = matches.length ? `Showing ${shown} of ${total}` : "No column matches";
  document.getElementById("count").textContent = count;
  document.getElementById("more").parentElement.hidden = matches.length <= limit;
}

function number(text) {
  const value = Number(text.replace(/[,%]/g, "").replace("−", "-").replace("∞", "Infinity"));
  return text.trim() && !Number.isNaN(value) ? value : null;
}

function sortBy(button) {
  const heading = button.parentElement;
  const reversed = { ascending: "descending", descending: "ascending" };
  const direction = reversed[heading.getAttribute("aria-sort")] ?? button.dataset.sort;
  for (const cell of heading.parentElement.cells) cell.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction);
  const isNumber = heading.classList.contains("number");
  const compare = isNumber ? (a, b) => (a > b) - (a < b) : Intl.Collator("en", { numeric: true }).compare;
  for (const entry of ranked) {
    const text = entry.row.cells[heading.cellIndex].textContent;
    entry.key = isNumber ? number(text) : text;
  }
  const sign = direction === "ascending" ? 1 : -1;
  entries = [...ranked].sort(
    (a, b) => (a.key === null) - (b.key === null) || sign * compare(a.key, b.key),
  );
  show(limit);
}

async function copy(button) {
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Not allowed here";
  }
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

for (const button of choices) {
  button.addEventListener("click", () => {
    only = button.dataset.only;
    for (const other of choices) other.setAttribute("aria-pressed", other === button);
    show(pageSize);
  });
}
for (const button of section.querySelectorAll("[data-sort]")) {
  button.addEventListener("click", () => sortBy(button));
}
for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => copy(button));
}
search.addEventListener("input", () => show(pageSize));
document.getElementById("more").addEventListener("click", () => show(limit + 5 * pageSize));
document.getElementById("all").addEventListener("click", () => show(Infinity));
show(pageSize);
