// The page as HTML, with the shadow trees and same-origin frames that outerHTML leaves out.
// It is built in an inert document, where nothing loads and no custom element runs.
(limit) => {
  const inert = document.implementation.createHTMLDocument("");
  const copy = (node) => {
    if (node.nodeType !== Node.ELEMENT_NODE) return inert.importNode(node, false);
    if (node.localName === "noscript") return inert.createTextNode("");
    const framed = node.localName === "iframe" && node.contentDocument?.body;
    const twin = framed ? inert.createElement("div") : inert.importNode(node, false);
    const slotted = node.localName === "slot" ? node.assignedNodes() : [];
    const children = slotted.length ? slotted : (framed || node.shadowRoot || node).childNodes;
    // Style sheets are left behind, so a price that one strikes out is marked here.
    if (getComputedStyle(node).textDecorationLine.includes("line-through")) twin.classList.add("line-through");
    for (const child of children) twin.appendChild(copy(child));
    return twin;
  };
  const page = copy(document.documentElement);
  for (const meta of page.querySelectorAll("meta[charset], meta[http-equiv]")) meta.remove();
  return page.outerHTML.slice(0, limit + 1);
}
