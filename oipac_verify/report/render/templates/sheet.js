
// An exercise sheet. The answer to one exercise is a "state": a list with a small whole number for
// each edge or vertex. Each exercise keeps the stack of its states, so that a step can be undone.

const MOST_STEPS = 300;
const MOST_FILE_BYTES = 2 ** 20;
const REACH = 16; // How far from an edge a click still counts, in the drawing's units.

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);

// What the three exercises know of their drawing. Vertex v is nodes[v].
function cubeOf(explorer) {
  const nodes = all(explorer, ".node");
  const edges = all(explorer, ".edge").map((element) => {
    const [u, v] = endsOf(element).map(Number);
    return { element, u, v, point: Math.log2(u ^ v) };
  });
  const name = (v) => nodes[v].querySelector(".label").textContent;
  function describe(v, spoken, note) {
    const isInTrace = nodes[v].classList.contains("shell-0");
    nodes[v].setAttribute("aria-label", `${name(v)}, ${isInTrace ? "in the trace, " : ""}${spoken}`);
    if (note) nodes[v].querySelector(".note").textContent = note;
  }
  return { explorer, nodes, edges, name, describe, ...JSON.parse(explorer.dataset.task) };
}

// Each exercise below turns a certificate into a state (`read`), and draws a state (`draw`). Drawing
// writes the state into the cube's certificate, and returns whether it is solved, and a sentence.
// `change(place, number)` is how an exercise alters one number of its state.

// The state is the numerator of each edge at its lower end. The other end gets the rest, by (5).
function forgery({ explorer, nodes, edges, name, certificate, distances, widths }, change) {
  const { denominator, numerators } = certificate.weights;
  const read = (answer) => edges.map(({ u, point }) => answer.weights.numerators[u][point]);
  const given = read(certificate), labels = all(explorer, ".weights");
  function fraction(top, bottom = denominator) {
    for (let factor = bottom; factor > 1; factor--) {
      if (top % factor === 0 && bottom % factor === 0) return fraction(top / factor, bottom / factor);
    }
    return bottom === 1 ? `${top}` : `${top}/${bottom}`;
  }
  const menus = edges.map(({ u, v, point }, place) => [u, v].map((end) => {
    const menu = document.createElement("select");
    for (let top = 0; top <= denominator; top++) menu.add(new Option(fraction(top), top));
    menu.setAttribute("aria-label", `The weight at ${name(end)} of its edge to ${name(end ^ u ^ v)}`);
    menu.addEventListener("change", () => change(place, end === u ? +menu.value : denominator - menu.value));
    all(explorer, `[data-panel="${end}"] tbody tr`)[point].lastElementChild.replaceChildren(menu);
    return menu;
  }));
  // A set D of points is a bit mask, and widths[D] is its width times the number of vertices.
  const isLight = (row, v) => widths.every((width, D) => {
    const excess = sum(row.filter((_, point) => D >> point & 1)) - distances[v] * denominator;
    return excess * nodes.length <= width * denominator;
  });
  function draw(state) {
    edges.forEach(({ element, u, v, point }, place) => {
      [numerators[u][point], numerators[v][point]] = [state[place], denominator - state[place]];
      [u, v].forEach((end, side) => {
        menus[place][side].value = numerators[end][point];
        labels[place].children[side].textContent = fraction(numerators[end][point]);
      });
      element.classList.toggle("changed", state[place] !== given[place]);
    });
    const changed = state.filter((number, place) => number !== given[place]).length;
    const holds = numerators.every(isLight);
    const outcome = `${counted(changed, "edge")} changed, and (6) ${holds ? "holds" : "fails somewhere"}.`;
    return [holds && changed === 1, outcome + (changed > 1 ? " The repair changes only one." : "")];
  }
  return { read, draw, largest: denominator };
}

// The state has a 1 for each edge whose arrow leaves its lower end.
function orient({ explorer, nodes, edges, name, describe, certificate, rooms }, change) {
  const read = (answer) => edges.map(({ u, point }) => answer.orientation.outgoing[u] >> point & 1);
  const drawing = explorer.querySelector("svg");
  // Edges cross and crowd, so a pointer means the arrowhead under it, or else the nearest edge.
  function aimedAt(event) {
    if (event.target.closest(".node")) return -1;
    const own = edges.findIndex(({ element }) => element.contains(event.target));
    if (own >= 0) return own;
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(drawing.getScreenCTM().inverse());
    const gaps = edges.map(({ u, v }) => {
      const [from, to] = [placeOf(nodes[u]), placeOf(nodes[v])];
      const [x, y, dx, dy] = [at.x - from.e, at.y - from.f, to.e - from.e, to.f - from.f];
      const along = Math.min(1, Math.max(0, (x * dx + y * dy) / (dx * dx + dy * dy)));
      return Math.hypot(x - along * dx, y - along * dy);
    });
    return gaps.indexOf(Math.min(REACH, ...gaps));
  }
  const aim = (aimed) => edges.forEach(({ element }, place) => element.classList.toggle("aimed", place === aimed));
  drawing.addEventListener("pointermove", (event) => aim(aimedAt(event)));
  drawing.addEventListener("pointerleave", () => aim(-1));
  drawing.addEventListener("click", (event) => {
    const place = aimedAt(event);
    if (place >= 0) change(place, 1 - read(certificate)[place]);
  });
  for (const { element } of edges) {
    element.setAttribute("role", "button");
    element.setAttribute("tabindex", 0);
    actAsButton(element);
  }
  function draw(state) {
    const { outgoing, outdegrees } = certificate.orientation;
    outgoing.fill(0);
    outdegrees.fill(0);
    edges.forEach(({ element, u, v }, place) => {
      const [tail, head] = state[place] ? [u, v] : [v, u];
      outgoing[tail] |= u ^ v;
      outdegrees[tail] += 1;
      all(element, "polygon").forEach((tip, side) => tip.classList.toggle("off", [u, v][side] !== head));
      element.setAttribute("aria-label", `Turn the arrow from ${name(tail)} to ${name(head)}`);
    });
    outdegrees.forEach((out, v) => {
      const isOver = out > rooms[v], spoken = `${counted(out, "arrow")} out and room for ${rooms[v]}`;
      nodes[v].classList.toggle("failing", isOver);
      describe(v, spoken + (isOver ? ", overloaded" : ""), `${out} ${isOver ? ">" : "≤"} ${rooms[v]}`);
    });
    const over = outdegrees.filter((out, v) => out > rooms[v]).length;
    return [!over, over ? `${counted(over, "vertex is", "vertices are")} overloaded.` : "No vertex is overloaded."];
  }
  return { read, draw, largest: 1 };
}

// The state has a 1 for each vertex of U.
function cut({ nodes, edges, describe, certificate, rooms }, change) {
  const read = (answer) => nodes.map((_, v) => Number(answer.cuts[0].vertices.includes(v)));
  nodes.forEach((node, v) => {
    node.setAttribute("role", "checkbox");
    node.addEventListener("click", () => change(v, 1 - read(certificate)[v]));
    describe(v, `room for ${rooms[v]}`);
  });
  function draw(state) {
    nodes.forEach((node, v) => {
      node.classList.toggle("inside", !!state[v]);
      node.setAttribute("aria-checked", !!state[v]);
    });
    for (const { element, u, v } of edges) {
      element.classList.toggle("inside", !!(state[u] && state[v]));
      element.classList.toggle("outside", !(state[u] && state[v]));
    }
    const vertices = [...state.keys()].filter((v) => state[v]);
    const inner = sum(edges.map(({ u, v }) => state[u] * state[v])), room = sum(vertices.map((v) => rooms[v]));
    Object.assign(certificate.cuts[0], { vertices, edges: inner });
    return [inner > room, `U has ${counted(inner, "edge")}, room for ${room}.`];
  }
  return { read, draw, largest: 1 };
}

const handIn = document.querySelector(".hand-in"), { key } = handIn.dataset;
const envelope = JSON.parse(handIn.dataset.envelope);
const tell = (sentence) => { handIn.querySelector('[role="status"]').textContent = sentence; };
let work = { key, time: 0, savedTime: 0, steps: {} };
let isStored = true;

const exercises = all(document, "[data-task]").map((explorer) => {
  const cube = cubeOf(explorer), { exercise: name } = cube;
  const change = (place, number) => step(name, Object.assign([...work.steps[name].at(-1)], { [place]: number }));
  const rules = { forgery, orient, cut }[name](cube, change), start = rules.read(cube.certificate);
  const isNumber = (number) => Number.isInteger(number) && number >= 0 && number <= rules.largest;
  const isState = (state) => Array.isArray(state) && state.length === start.length && state.every(isNumber);
  work.steps[name] = [start];
  explorer.querySelector(".restart").addEventListener("click", () => step(name, start));
  explorer.querySelector(".undo").addEventListener("click", () => undo(name));
  explorer.closest("section").addEventListener("keydown", (event) => {
    if (event.key !== "z" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    undo(name);
  });
  return { ...cube, ...rules, name, isState };
});

function step(name, state) {
  if (same(state, work.steps[name].at(-1))) return;
  work.steps[name] = [...work.steps[name], state].slice(-MOST_STEPS);
  changed();
}

function undo(name) {
  if (work.steps[name].length === 1) return;
  work.steps[name].pop();
  changed();
}

function changed() {
  work.time = Math.max(Date.now(), work.time + 1);
  keep();
  show();
}

function show() {
  const answers = {}, list = handIn.querySelector("ul");
  list.replaceChildren();
  for (const { name, explorer, certificate, draw } of exercises) {
    const [isSolved, sentence] = draw(work.steps[name].at(-1));
    const status = `${isSolved ? "✓ Solved." : "Not solved yet."} ${sentence}`;
    explorer.querySelector("output").textContent = status;
    explorer.querySelector(".undo").setAttribute("aria-disabled", work.steps[name].length === 1);
    const title = Object.assign(document.createElement("b"), { textContent: `${name}:` });
    list.appendChild(document.createElement("li")).append(title, ` ${status}`);
    answers[name] = certificate;
    choose(explorer);
  }
  const text = JSON.stringify({ ...envelope, answers });
  handIn.querySelector(".save").href = `data:application/json,${encodeURIComponent(text)}`;
  const saved = work.time > work.savedTime ? "Your latest changes are not in a saved file yet. " : "";
  tell(saved + (isStored ? "This browser keeps your work."
    : "This browser refuses to store your work: save the file before you close this tab."));
}

// Work goes to the browser's storage, which outlives the tab. Some browsers refuse that, so it also
// goes to the tab's history and to the tab's name, which outlive a reload and a visit elsewhere.
const STORES = [
  [() => localStorage.getItem(key), (text) => localStorage.setItem(key, text)],
  [() => history.state, (text) => history.replaceState(text, "")],
  [() => window.name, (text) => { window.name = text; }],
];

function succeeds(action) {
  try {
    return action() !== false;
  } catch {
    return false;
  }
}

function keep() {
  [isStored] = STORES.map(([, write]) => succeeds(() => write(JSON.stringify(work))));
}

// Take up the newest work that any store has for this very sheet, unless it is damaged.
function resume() {
  for (const [read] of STORES) {
    succeeds(() => {
      const found = JSON.parse(read());
      const fits = ({ name, isState }) => found.steps[name].length && found.steps[name].every(isState);
      if (found.key === key && found.time > work.time && exercises.every(fits)) work = found;
    });
  }
  keep();
  show();
}

handIn.querySelector(".save").addEventListener("click", () => {
  work.time = work.savedTime = work.time + 1;
  keep();
  show();
});

const picker = handIn.querySelector("input");
handIn.querySelector(".open").addEventListener("click", () => picker.click());
picker.addEventListener("change", async () => {
  const [file] = picker.files, text = file.size < MOST_FILE_BYTES ? await file.text() : "";
  picker.value = "";
  const isOpened = succeeds(() => {
    const { answers } = JSON.parse(text), states = exercises.map(({ name, read }) => read(answers[name]));
    const fits = ({ name, certificate, isState }, index) =>
      same(answers[name].trace, certificate.trace) && isState(states[index]);
    if (!exercises.every(fits)) return false;
    exercises.forEach(({ name }, index) => step(name, states[index]));
  });
  tell(isOpened ? `Opened ${file.name}. Undo brings back what an exercise held before.`
    : `${file.name} was not saved from this sheet, so nothing was changed.`);
});

addEventListener("beforeunload", (event) => {
  if (!isStored && work.time > work.savedTime) event.preventDefault();
});
for (const name of ["pageshow", "hashchange", "storage"]) addEventListener(name, resume);
resume();
