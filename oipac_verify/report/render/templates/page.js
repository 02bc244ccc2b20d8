"use strict";

const all = (root, selector) => [...root.querySelectorAll(selector)];
const endsOf = (edge) => edge.dataset.ends.split(" ");
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function onPress(element, act) {
  element.addEventListener("click", act);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    act();
  });
}

// The nearest node in an arrow key's direction, where straying sideways counts double.
function nextNode(node, [dx, dy]) {
  const place = (item) => item.transform.baseVal[0].matrix;
  let best = node, least = Infinity;
  for (const other of all(node.parentNode, ".node")) {
    const x = place(other).e - place(node).e, y = place(other).f - place(node).f;
    const ahead = x * dx + y * dy, cost = ahead + 2 * Math.abs(x * dy - y * dx);
    if (ahead > 0 && cost < least) [best, least] = [other, cost];
  }
  return best;
}

function choose(explorer, key) {
  explorer.dataset.chosen = key;
  for (const panel of all(explorer, "[data-panel]")) panel.hidden = panel.dataset.panel !== key;
  for (const node of all(explorer, ".node")) {
    node.setAttribute("aria-pressed", node.dataset.key === key);
    node.setAttribute("tabindex", node.dataset.key === key ? 0 : -1);
  }
  for (const edge of all(explorer, "[data-ends]")) {
    const end = endsOf(edge).indexOf(key), far = all(edge, "polygon")[1 - end];
    edge.classList.toggle("near", end >= 0);
    edge.classList.toggle("out", end >= 0 && !!far && !far.classList.contains("off"));
  }
}

// An exercise: a press turns an arrow round, or moves a vertex into or out of the cut.
// Each node's note ends in its capacity.
function edit(explorer, box) {
  const answer = JSON.parse(box.dataset.answer);
  const [edges, nodes] = [all(explorer, ".edge"), all(explorer, ".node")];
  const { orientation, cuts } = answer;
  const capacities = nodes.map((node) => Number(node.querySelector(".note").textContent.split(" ")[1]));
  const ones = (mask) => mask.toString(2).replaceAll("0", "").length;

  function update() {
    let summary;
    if (orientation) {
      orientation.outdegrees = orientation.outgoing.map(ones);
      for (const edge of edges) {
        const [u, v] = endsOf(edge), fromFirst = orientation.outgoing[u] & (u ^ v);
        all(edge, "polygon").forEach((head, end) => head.classList.toggle("off", !end === !!fromFirst));
      }
      nodes.forEach((node, v) => {
        const out = orientation.outdegrees[v], over = out > capacities[v];
        node.classList.toggle("failing", over);
        node.querySelector(".note").textContent = `${out} ${over ? ">" : "≤"} ${capacities[v]}`;
      });
      summary = `Overloaded vertices: ${all(explorer, ".node.failing").length}.`;
    } else {
      const inside = (key) => cuts[0].vertices.includes(Number(key));
      for (const node of nodes) node.classList.toggle("outside", !inside(node.dataset.key));
      for (const edge of edges) {
        edge.classList.toggle("inside", endsOf(edge).every(inside));
        edge.classList.toggle("outside", !endsOf(edge).every(inside));
      }
      cuts[0].edges = all(explorer, ".edge.inside").length;
      const room = cuts[0].vertices.reduce((sum, v) => sum + capacities[v], 0);
      summary = `Edges inside U: ${cuts[0].edges}. Room in U: ${room}.`;
    }
    box.querySelector("output").textContent = summary;
    box.querySelector("a").href = `data:application/json,${encodeURIComponent(JSON.stringify(answer))}`;
    choose(explorer, explorer.dataset.chosen);
  }

  for (const edge of orientation ? edges : []) {
    const [u, v] = endsOf(edge), reach = edge.firstChild.cloneNode();
    reach.classList.add("reach");
    edge.append(reach);
    edge.setAttribute("role", "button");
    edge.setAttribute("tabindex", 0);
    edge.setAttribute("aria-label", `Turn the arrow between vertices ${u} and ${v}`);
    onPress(edge, () => {
      for (const end of [u, v]) orientation.outgoing[end] ^= u ^ v;
      update();
    });
  }
  for (const node of orientation ? [] : nodes) {
    onPress(node, () => {
      const members = new Set(cuts[0].vertices), v = Number(node.dataset.key);
      if (!members.delete(v)) members.add(v);
      cuts[0].vertices = [...members].sort((a, b) => a - b);
      update();
    });
  }
  update();
}

for (const explorer of all(document, ".explorer")) {
  const [tabs, views] = [all(explorer, ".tabs button"), all(explorer, "figure")];
  for (const tab of tabs) {
    tab.addEventListener("click", () => tabs.forEach((other, index) => {
      other.setAttribute("aria-pressed", other === tab);
      views[index].hidden = other !== tab;
    }));
  }
  for (const node of all(explorer, ".node")) {
    onPress(node, () => choose(explorer, node.dataset.key));
    node.addEventListener("keydown", (event) => {
      if (!(event.key in DIRECTIONS)) return;
      event.preventDefault();
      const next = nextNode(node, DIRECTIONS[event.key]);
      choose(explorer, next.dataset.key);
      next.focus();
    });
  }
  for (const link of all(explorer.closest("section"), "[data-jump]")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      choose(explorer, link.dataset.jump);
      explorer.querySelector('figure:not([hidden]) .node[aria-pressed="true"]').focus();
      explorer.querySelector(".panels").scrollIntoView({ block: "nearest" });
    });
  }
  choose(explorer, explorer.dataset.chosen);
  for (const box of all(explorer, ".answer")) edit(explorer, box);
  // A drawing larger than the screen starts with the chosen node in view.
  for (const node of all(explorer, 'figure:not([hidden]) .node[aria-pressed="true"]')) {
    const canvas = node.closest(".canvas");
    const [inner, outer] = [node, canvas].map((item) => item.getBoundingClientRect());
    canvas.scrollBy(inner.x - outer.x - outer.width / 2, inner.y - outer.y - outer.height / 2);
  }
}

for (const button of all(document, "[data-section]")) {
  button.addEventListener("click", () => document.getElementById(button.dataset.section).scrollIntoView());
}
