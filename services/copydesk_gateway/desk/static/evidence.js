// Finding a passage to cite from inside an edit form, and getting to and from a passage in its source.

const MOST_SHOWN = 8;
const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

function choice({ id, text, source, locator }, checked) {
  const box = element("input", { type: "checkbox", name: "cite", value: id, checked });
  box.dataset.passage = JSON.stringify({ id, text, source, locator });
  const place = element("small", {}, [source, locator].filter(Boolean).join(" · "));
  return element("li", {}, element("label", { className: "choice boxed" }, box, element("span", { dir: "auto" }, text, place)));
}

export const ticked = (root) => [...root.querySelectorAll(".found :checked")].map((box) => JSON.parse(box.dataset.passage));

export function offer(root, cited, others = []) {
  const fresh = others.filter(({ id }) => !cited.some((each) => each.id === id));
  root.querySelector(".found")?.replaceChildren(...cited.map((each) => choice(each, true)), ...fresh.map((each) => choice(each, false)));
}

async function search(query) {
  const answer = await fetch(`/api/runs/${location.pathname.split("/")[2]}/search`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ queries: [query] }),
  });
  const { detail, extracts } = await answer.json();
  if (!answer.ok) return { problem: detail };
  const byScore = (one, other) => other.score - one.score;
  const best = ({ passages, source, locator }) =>
    passages.toSorted(byScore).filter((each, at) => each.score || !at).slice(0, MOST_SHOWN / 2).map((each) => ({ ...each, source, locator }));
  return { found: extracts.flatMap(best).slice(0, MOST_SHOWN) };
}

// What is ticked stays, so that a sentence can cite the results of several searches.
async function find(field) {
  const [input, said] = ["[type=search]", "[aria-live]"].map((each) => field.querySelector(each));
  const query = input.value.trim() || field.form.elements.text.value;
  field.dataset.query = query;
  said.textContent = "Searching…";
  const { found, problem } = await search(query).catch(() => ({ problem: "The gateway did not answer. Try again." }));
  if (field.dataset.query !== query) return;
  said.textContent = problem ?? (found.length ? `Found ${found.length}.` : "Nothing was found. Try other words.");
  if (!problem) offer(field, ticked(field), found);
}

document.addEventListener("click", (event) => {
  if (event.target.matches(".cite .finder button")) find(event.target.closest(".cite"));
  if (event.target.matches("a.back") && history.length > 1 && document.referrer) {
    event.preventDefault();
    history.back();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches(".cite [type=search]")) return;
  event.preventDefault();
  find(event.target.closest(".cite"));
});

// On a narrow screen the cell may be far to the side of its row's label.
const cell = document.querySelector("tr.cited mark");
if (cell) {
  const table = cell.closest(".scroll");
  table.scrollLeft += Math.max(0, cell.getBoundingClientRect().right - table.getBoundingClientRect().right + 8);
}

// The browser brings the row into sight, which can leave the headings of its columns above the screen.
const grid = document.querySelector("tr.cited")?.closest(".scroll");
if (grid) addEventListener("load", () => requestAnimationFrame(() => grid.scrollIntoView({ block: "nearest" })));
