"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

function sortKey(cell, numeric) {
  if (cell.textContent.trim() === "") return null;
  return numeric ? parseFloat(cell.dataset.order ?? cell.textContent) : cell.textContent;
}

// Sorts upwards, and downwards the next time. Empty cells stay last.
function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const numeric = "numeric" in heading.dataset;
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const keyed = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex], numeric), row]);
  keyed.sort(([a], [b]) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (numeric ? a - b : collator.compare(a, b));
  });
  for (const [, row] of keyed) body.append(row);
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!(target instanceof HTMLDetailsElement)) return;
  for (let own = target; own; own = own.parentElement.closest("details")) own.open = true;
}

document.addEventListener("click", ({ target }) => {
  const heading = target.closest("th");
  const link = target.closest("a");
  if (heading) sortBy(heading);
  if (link) reveal(link.hash);
});
reveal(location.hash);

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details[data-print]:not([open])")];
  for (const details of openedForPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedForPrint) details.open = false;
});
