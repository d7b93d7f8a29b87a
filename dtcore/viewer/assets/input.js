// The mouse and the keys.

export const CLICK_SLOP = 6;

export function listen(chart) {
  const { stage, tip, root } = chart.frame;
  stage.addEventListener("pointerdown", (event) => event.button || press(chart, event), true);
  stage.addEventListener("pointermove", (event) => {
    const { card, action, left, top } = chart.isPressed ? {} : hit(chart, event);
    stage.classList.toggle("dt-pointing", Boolean(card));
    if (card && action === "select") chart.frame.showTip(card, left, top);
    else tip.hidden = true;
  });
  stage.addEventListener("pointerleave", () => (tip.hidden = true));
  stage.addEventListener("keydown", (event) => {
    if (chart.layout && !event.ctrlKey && !event.metaKey && !event.altKey) followKey(chart, event);
  });
  stage.addEventListener("wheel", (event) => followWheel(chart, event), { passive: false });
  // The stylesheet gives the text colour a transition, which tells of a change of theme.
  root.addEventListener("transitionend", (event) => event.target === root && chart.draw());
}

/** What lies under the pointer. Plotly's own clicks wait on its hover, and some get lost. */
function hit(chart, event) {
  if (!chart.drawing) return {};
  const corner = chart.frame.stage.getBoundingClientRect();
  const [left, top] = [event.clientX - corner.left, event.clientY - corner.top];
  const { view, handles, layout } = chart.drawing;
  const [x, y] = [view.x + left / view.scale, view.y + top / view.scale];
  const covers = (r) => x >= r.x && x <= r.x + r.width && y >= r.y && y <= r.y + r.height;
  const { box = layout.boxes.find(covers), action = "select" } = handles.find(covers) ?? {};
  return { card: box && chart.cards.get(box.card.key), action, left, top };
}

/** A press that ends where it began is a click. The painter takes any other for a pan. */
function press(chart, down) {
  const { card, action } = hit(chart, down);
  const pressing = new AbortController();
  chart.isPressed = chart.frame.tip.hidden = true;
  chart.frame.stage.focus({ preventScroll: true, focusVisible: false });
  const release = (up) => {
    chart.isPressed = false;
    pressing.abort();
    const distance = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY);
    const box = card && chart.layout.byKey.get(card.key);
    if (!box || up.type !== "pointerup" || distance > CLICK_SLOP) return;
    if (action === "fold" || card.rest) chart.toggle(box.card);
    else chart.select(box.card);
  };
  for (const type of ["pointerup", "pointercancel"]) {
    window.addEventListener(type, release, { capture: true, signal: pressing.signal });
  }
}

/** The arrows go as the tree is drawn: to the parent, the first child, or along the level. */
function followKey(chart, event) {
  const { layout } = chart;
  const box = chart.nearestBox(chart.selected);
  const order = layout.style.down ? "Up Down Left Right" : "Left Right Up Down";
  const move = order.split(" ").indexOf(event.key.replace("Arrow", ""));
  const level = layout.boxes.filter((other) => other.depth === box.depth && !other.card.rest);
  const [before, after] = [-1, 1].map((step) => level[level.indexOf(box) + step]?.card);
  const next = [box.card.above, box.card.children[0], before, after][move];
  if (move === 1 && box.fold) chart.toggle(box.card);
  if (next) chart.select(next, true);
  else if (event.key === "Home") chart.select(layout.boxes[0].card, true);
  else if (["Enter", " "].includes(event.key) && box.card.leaves) chart.toggle(box.card);
  else if (["+", "=", "-"].includes(event.key)) chart.zoom(event.key === "-" ? 0.8 : 1.25);
  else if (move < 0) return;
  chart.frame.tip.hidden = true;
  event.preventDefault();
}

/** A chart among other things lets the wheel scroll the page, until it is clicked. */
function followWheel(chart, event) {
  const { root, stage, tip } = chart.frame;
  const isMeant = event.ctrlKey || root.matches(".dt-filling") || stage.matches(":focus");
  if (!isMeant || !chart.drawing) return;
  event.preventDefault();
  tip.hidden = true;
  const { left, top } = hit(chart, event);
  const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 4 : 1);
  chart.zoom(Math.exp(-Math.max(Math.min(pixels, 200), -200) / 600), left, top);
}
