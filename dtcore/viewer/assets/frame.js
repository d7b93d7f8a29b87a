// The controls around the figure. Users' text enters the page only as `textContent`.

import { element } from "../../charts/assets/plot.js";
import { DEEPEST_TINT } from "./figure.js";
import { MOST_CARDS_IN_SIGHT } from "./folds.js";
import { offerPicture } from "./picture.js";

const ICONS = {
  out: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.3 10.3L14 14M5 7h4",
  in: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.3 10.3L14 14M5 7h4M7 5v4",
  turn: "M2 8h4M6 8V3.5h4M6 8v4.5h4M10 2h4v3h-4zM10 11h4v3h-4z",
  widen: "M1.5 8h13M4.5 5l-3 3 3 3M11.5 5l3 3-3 3",
};

function button(content, name, act) {
  const made = element("button", "");
  if (content in ICONS) made.innerHTML = `<svg viewBox="0 0 16 16"><path d="${ICONS[content]}"/></svg>`;
  else made.textContent = content;
  Object.assign(made, { type: "button", title: name, ariaLabel: name, onclick: act });
  return made;
}

export function swatch(background) {
  const made = element("i", "dt-swatch");
  made.style.background = background ?? "none";
  return made;
}

export class Frame {
  constructor(host, chart) {
    this.legend = element("div", "dt-legend");
    this.crumbs = element("nav", "dt-crumbs");
    this.crumbs.ariaLabel = "Path to the selected node";
    this.depth = element("span", "dt-depth");
    this.fewer = button("−", "Show fewer levels", () => chart.foldLevel());
    this.more = button("+", "Show more levels", () => chart.unfoldLevel());
    this.widen = button("widen", "Widen the chart", () => chart.setWide(!chart.memory.isWide));
    this.step = button("Step through", "Step through", () => chart.hooks.onStep());
    this.step.title = "Watch the tree grow and be pruned, one step at a time";
    const group = (...controls) => element("span", "dt-group", ...controls);
    const looks = group(
      button("out", "Zoom out", () => chart.zoom(1 / 1.25)),
      button("in", "Zoom in", () => chart.zoom(1.25)),
      button("Fit", "Fit to view", () => chart.fitAll()),
      button("turn", "Turn the tree", () => chart.turn()),
      this.widen,
    );
    looks.classList.add("dt-looks");
    // The stylesheet folds the `looks` behind this button where the chart is narrow.
    const view = button("View", "View", () => (view.ariaPressed = String(view.ariaPressed !== "true")));
    view.className = "dt-view";
    const download = button("Download", "Download a figure", () => offerPicture(chart));
    const tools = element("div", "dt-tools", group(this.step), group(this.fewer, this.depth, this.more), view, looks, group(download));
    this.plot = element("div", "dt-plot");
    this.tip = element("div", "dt-tip");
    this.ring = element("div", "dt-ring");
    this.tip.hidden = this.ring.hidden = true;
    this.stage = element("div", "dt-stage", this.plot, this.ring, this.tip);
    Object.assign(this.stage, { tabIndex: 0, role: "application" });
    this.stage.ariaLabel = "Decision tree. Arrow keys move between nodes, and Enter folds one.";
    const foot = element("div", "dt-foot", this.legend, tools);
    this.root = element("div", "dt-tree", this.crumbs, this.stage, foot);
    host.append(this.root);
  }

  showLegend({ legend }) {
    const entry = (...content) => element("span", "dt-key", ...content);
    if (legend.ramp) {
      const tinted = (colour, tint) => `color-mix(in srgb, ${colour} ${100 * DEEPEST_TINT * tint}%, var(--dt-card))`;
      const stops = legend.ramp.map(([colour, tint]) => (tint === null ? colour : tinted(colour, tint)));
      const ramp = swatch(`linear-gradient(to right, ${stops})`);
      ramp.classList.add("dt-ramp");
      const name = Object.assign(element("span", "", legend.name), { title: legend.name });
      this.legend.replaceChildren(entry(name), entry(legend.ends[0], ramp, legend.ends[1]));
      return;
    }
    const entries = legend.classes.map(([name, colour]) =>
      Object.assign(entry(swatch(colour), element("span", "", name)), { title: name }),
    );
    if (legend.others) entries.push(entry(`+${legend.others.toLocaleString("en")} more`));
    this.legend.replaceChildren(...entries);
  }

  showDepth(layout, deepest) {
    const depth = layout.boxes.at(-1).depth;
    const [shown, all] = [depth, Math.max(depth, deepest)].map((n) => n.toLocaleString("en"));
    this.depth.textContent = `Depth ${shown} of ${all}`;
    this.fewer.disabled = depth === 0;
    const isCrowded = layout.boxes.length >= MOST_CARDS_IN_SIGHT;
    this.more.disabled = isCrowded || !layout.boxes.some((box) => box.fold);
    this.more.title = isCrowded ? "Too many nodes: unfold them one by one" : "Show more levels";
  }

  /** As many of the last steps as there is room for, after the root. */
  showPath(path, select) {
    const crumb = (card) => {
      const text = card.above ? card.crumb : `All ${(card.side ?? "Training").toLowerCase()} rows`;
      const made = element("button", "", text);
      return Object.assign(made, { type: "button", title: card.condition ?? text, onclick: () => select(card) });
    };
    const hint = element("span", "dt-hint", "Click a node to see why. Drag to move.");
    for (let kept = Math.min(path.length - 1, 6); ; kept--) {
      const skipped = path.length - 1 - kept;
      const steps = [crumb(path[0]), ...path.slice(skipped + 1).map(crumb)];
      if (skipped) steps.splice(1, 0, Object.assign(crumb(path[skipped]), { textContent: "…" }));
      this.crumbs.replaceChildren(...steps, ...(path.length === 1 ? [hint] : []));
      if (kept <= 1 || this.crumbs.scrollWidth <= this.crumbs.clientWidth) break;
    }
  }

  showRing(box, { x, y, scale }) {
    const place = { left: box.x - x, top: box.y - y, width: box.width, height: box.height };
    for (const [side, length] of Object.entries(place)) this.ring.style[side] = `${length * scale}px`;
    this.ring.hidden = false;
  }

  showTip(card, x, y) {
    const line = (className, text) => (text ? [element("div", className, text)] : []);
    const title = card.question ? `Splits on ${card.question}` : `Predicts ${card.answer}`;
    const facts = [[null, `${card.side ?? "Training"} rows`, card.exactly], ...card.facts].map(([colour, name, value]) =>
      element("div", "dt-fact", swatch(colour), element("span", "", name), element("b", "", value)),
    );
    this.tip.replaceChildren(
      ...line("dt-soft", card.condition),
      ...line("dt-tip-title", card.rest ? `${card.rest} branches: click to show some` : title),
      ...facts,
      ...line("dt-soft", card.segment && `Segment ${card.segment} on the Results page`),
      ...line("dt-soft", card.significance),
      ...line("dt-soft", card.lift),
      ...line("dt-soft", card.ghost && "Removed by pruning"),
      ...line("dt-soft", card.removed && `Pruning removed a split on ${card.removed}`),
      ...line("dt-soft", card.note),
    );
    this.tip.hidden = false;
    const place = (at, size, room) => Math.max(at + 16 + size < room ? at + 16 : at - 12 - size, 2);
    this.tip.style.left = `${place(x, this.tip.offsetWidth, this.stage.clientWidth)}px`;
    this.tip.style.top = `${place(y, this.tip.offsetHeight, this.stage.clientHeight)}px`;
  }
}
