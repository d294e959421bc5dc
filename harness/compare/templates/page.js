const table = document.getElementById("functions");
const form = document.querySelector("form");

form.onsubmit = (event) => event.preventDefault();
form.oninput = () => {
  const text = form.filter.value.toLowerCase();
  const wanted = [...form.querySelectorAll(":checked")].map((box) => box.value);
  for (const body of table.tBodies) {
    const fits = body.rows[0].textContent.toLowerCase().includes(text);
    body.hidden = !fits || !wanted.includes(body.dataset.verdict);
  }
};

function sortBy(header) {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const cell of header.parentElement.cells) cell.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  const order = new Intl.Collator("en", { numeric: true });
  const key = (body) => body.rows[0].cells[header.cellIndex].textContent.trim();
  table.append(...[...table.tBodies].sort((a, b) => sign * order.compare(key(a), key(b))));
}

// A listing joins the page only when it is opened, which keeps a large project quick.
function toggle(button) {
  const body = button.closest("tbody");
  const opens = button.ariaExpanded === "false";
  button.ariaExpanded = String(opens);
  if (opens) body.append(body.querySelector("template").content.cloneNode(true));
  else body.querySelector(".details").remove();
}

table.onclick = ({ target }) => {
  if (target.matches("thead button")) sortBy(target.parentElement);
  else if (target.matches("button")) toggle(target);
};
table.tBodies[0]?.querySelector("button")?.click();
