// Without this script a claim still opens its evidence, through its link and `:target`.
"use strict";
let selected = null;
const panelOf = (claim) => document.getElementById("evidence-" + claim.dataset.claim);

function select(claim) {
  const anchor = claim || selected;
  if (!anchor) return;
  const top = anchor.getBoundingClientRect().top;
  for (const each of [selected, claim].filter(Boolean)) {
    each.classList.toggle("selected", each === claim);
    panelOf(each).classList.toggle("open", each === claim);
  }
  selected = claim;
  // The text makes room for the panel, and the sentence must stay under the reader's eye.
  scrollBy(0, anchor.getBoundingClientRect().top - top);
  if (claim) {
    const hidden = claim.getBoundingClientRect().bottom + 16 - panelOf(claim).getBoundingClientRect().top;
    if (matchMedia("(max-width: 60rem)").matches && hidden > 0) scrollBy(0, hidden);
  }
  (claim ? panelOf(claim) : anchor).focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const target = link?.hash?.startsWith("#claim-") && document.getElementById(link.hash.slice(1));
  if (link && link.matches(".claim, .close")) {
    event.preventDefault();
    if (link.matches(".close") && location.hash.startsWith("#evidence-")) location.hash = link.hash;
    select(link.matches(".claim") && link !== selected ? link : null);
  } else if (target && target.matches(".claim") && link.matches(".quiet")) {
    event.preventDefault();
    target.scrollIntoView({ block: "center" });
    select(target);
  } else if (!event.target.closest(".panel")) {
    select(null);
  }
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") select(null);
});
if (matchMedia("(max-width: 60rem)").matches) document.querySelector("details")?.removeAttribute("open");
