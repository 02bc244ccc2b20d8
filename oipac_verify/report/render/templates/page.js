"use strict";

const all = (root, selector) => [...root.querySelectorAll(selector)];
const endsOf = (edge) => edge.dataset.ends.split(" ");
const placeOf = (node) => node.transform.baseVal.getItem(0).matrix;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// Enter and the space bar click an element, as they would a button.
function actAsButton(element) {
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  });
}

// The nearest node in an arrow key's direction, where straying sideways counts double.
function nextNode(node, [dx, dy]) {
  let best = node, least = Infinity;
  for (const other of all(node.parentNode, ".node")) {
    const x = placeOf(other).e - placeOf(node).e, y = placeOf(other).f - placeOf(node).f;
    const ahead = x * dx + y * dy, cost = ahead + 2 * Math.abs(x * dy - y * dx);
    if (ahead > 0 && cost < least) [best, least] = [other, cost];
  }
  return best;
}

// Ring a node in every view, and show the panel that the open view has for it.
function choose(explorer, key = explorer.dataset.chosen) {
  explorer.dataset.chosen = key;
  const { panels } = explorer.querySelector("figure:not([hidden])").dataset;
  for (const panel of all(explorer, "[data-panel]")) {
    panel.hidden = panel.dataset.panel !== key || panel.dataset.panels !== panels;
  }
  for (const node of all(explorer, ".node")) {
    node.setAttribute("aria-current", node.dataset.key === key);
    node.setAttribute("tabindex", node.dataset.key === key ? 0 : -1);
  }
  for (const edge of all(explorer, "[data-ends]")) {
    const end = endsOf(edge).indexOf(key), far = all(edge, "polygon")[1 - end];
    edge.classList.toggle("near", end >= 0);
    edge.classList.toggle("out", end >= 0 && !!far && !far.classList.contains("off"));
  }
}

// The address #section-2/7 stands for the panel 7 of that section's drawing.
function followAddress() {
  const [id, key] = location.hash.slice(1).split("/");
  const explorer = document.getElementById(id)?.querySelector(".explorer");
  const node = explorer && all(explorer, "figure:not([hidden]) .node").find((n) => n.dataset.key === key);
  if (!node) return;
  choose(explorer, key);
  node.focus();
  explorer.querySelector(".panels").scrollIntoView({ block: "nearest" });
}

for (const explorer of all(document, ".explorer")) {
  const [tabs, views] = [all(explorer, ".tabs button"), all(explorer, "figure")];
  for (const tab of tabs) {
    tab.addEventListener("click", () => {
      tabs.forEach((other, index) => {
        other.setAttribute("aria-pressed", other === tab);
        views[index].hidden = other !== tab;
      });
      choose(explorer);
    });
  }
  for (const node of all(explorer, ".node")) {
    actAsButton(node);
    node.addEventListener("click", () => {
      choose(explorer, node.dataset.key);
      if (node.closest(".tall")) explorer.querySelector(".panels").scrollIntoView({ block: "nearest" });
    });
    node.addEventListener("keydown", (event) => {
      if (!(event.key in DIRECTIONS)) return;
      event.preventDefault();
      const next = nextNode(node, DIRECTIONS[event.key]);
      choose(explorer, next.dataset.key);
      next.focus();
    });
  }
  choose(explorer);
}

for (const link of all(document, 'a[href^="#"]')) {
  if (link.dataset.jump) link.setAttribute("href", `#${link.closest("section").id}/${link.dataset.jump}`);
  link.addEventListener("click", (event) => {
    // In a notebook's frame, the link would lead to the notebook's own address.
    if (location.protocol === "about:") {
      event.preventDefault();
      location.hash = link.getAttribute("href");
    }
    if (location.hash === link.getAttribute("href")) followAddress();
  });
}
addEventListener("hashchange", followAddress);
followAddress();

// Paper cannot be clicked, so what is folded away is opened for printing.
addEventListener("beforeprint", () => {
  const folded = all(document, "details:not([open])");
  for (const box of folded) box.open = true;
  addEventListener("afterprint", () => folded.forEach((box) => { box.open = false; }), { once: true });
});
