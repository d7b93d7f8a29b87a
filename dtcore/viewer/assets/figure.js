// A layout as a Plotly figure. A view is { x, y, scale }: the top left corner, and the zoom.

import { READING_SCALE, SQUEEZED_SCALE } from "./folds.js";
import { DENSE_BAR, FONT, PADDING, WIDEST_CARD, branchOf, foldLabel, longestCount, segmentOf, titleOf } from "./layout.js";

const WIDEST_EDGE = 22;
const THINNEST_EDGE = 1.5;
export const DEEPEST_TINT = 0.48; // that text still reads on
const CLEAR = "rgba(0,0,0,0)";

export function blend(colour, ground, amount) {
  const channel = (hex, at) => parseInt(hex.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) => amount * channel(colour, at) + (1 - amount) * channel(ground, at));
  return `#${mixed.map((part) => Math.round(part).toString(16).padStart(2, "0")).join("")}`;
}

/** A colour of the legend's ramp, as the cards have it. */
export function shadeOf([colour, tint], theme) {
  return tint === null ? colour : blend(colour, theme.card, DEEPEST_TINT * tint);
}

/** Collects rectangles, ribbons, lines and words, and turns them into a few batched traces. */
export class Sketch {
  constructor() {
    this.traces = new Map();
  }

  batch(name, make) {
    if (!this.traces.has(name)) this.traces.set(name, { name, x: [], y: [], ...make() });
    return this.traces.get(name);
  }

  layer(name, radius) {
    const marker = { color: [], line: { color: [], width: [] }, cornerradius: radius };
    this.batch(name, () => ({ type: "bar", orientation: "h", base: [], width: [], marker }));
  }

  rectangle(layer, { x, y, width, height }, fill, line = CLEAR, thickness = 0) {
    const bars = this.traces.get(layer);
    bars.base.push(x);
    bars.x.push(width);
    bars.y.push(y + height / 2);
    bars.width.push(height);
    bars.marker.color.push(fill);
    bars.marker.line.color.push(line);
    bars.marker.line.width.push(thickness);
  }

  ribbon(points, fillcolor, isLit, zorder = -1) {
    const trace = this.batch(`edges ${isLit ? "lit " : ""}${fillcolor}`, () => ({
      mode: "lines", fill: "toself", fillcolor, zorder, line: { width: 0, simplify: false },
    }));
    trace.x.push(...points.map((point) => point[0]), null);
    trace.y.push(...points.map((point) => point[1]), null);
  }

  line(points, color, width, dash = "none") {
    const trace = this.batch(`line ${color} ${dash}`, () => ({ mode: "lines", line: { color, width, dash } }));
    trace.x.push(...points.map((point) => point[0]), null);
    trace.y.push(...points.map((point) => point[1]), null);
  }

  words(name, text, x, y, side, { size, colour, weight = 400 }) {
    if (!text) return;
    const trace = this.batch(name, () => ({
      mode: "text", text: [], textposition: [], textfont: { size, weight, color: [] },
    }));
    trace.x.push(x);
    trace.y.push(y);
    trace.text.push(text);
    trace.textposition.push(`middle ${side}`);
    trace.textfont.color.push(colour);
  }

  data() {
    const isLit = (trace) => trace.name.startsWith("edges lit");
    const traces = [...this.traces.values()].sort((a, b) => isLit(a) - isLit(b));
    return traces.map((trace) => ({ ...trace, hoverinfo: "skip", showlegend: false }));
  }
}

/** Draws one view. Zoomed out, text is shortened and then left out, but never made small. */
export class Drawing {
  theme; path; selected; ruler; legend; isPicture; isGrey; // given by the look

  constructor(layout, view, size, look) {
    this.layout = layout;
    this.style = layout.style;
    this.view = view;
    this.scale = view.scale;
    this.size = size;
    Object.assign(this, look);
    this.sketch = new Sketch();
    this.handles = [];
    this.isTracing = layout.boxes[0].card.share !== undefined;
    const radii = { stacks: 8, halos: 11, cards: 8, bars: 1.5, labels: 7, handles: 9 };
    const rounding = this.scale * (this.style.dense ? 0.6 : 1);
    for (const [name, radius] of Object.entries(radii)) this.sketch.layer(name, radius * rounding);
  }

  font(size) {
    return Math.max(size * this.scale, FONT.smallest);
  }

  isLit(box) {
    return this.isTracing ? box.card.share > 0 : this.path.has(box.card.key);
  }

  isFaint(box) {
    return box.card.ghost || (this.isTracing && !box.card.share);
  }

  /** Only what is within a screen of the view is drawn, so a huge tree costs no more. */
  figure() {
    const { size } = this;
    const { x, y } = this.view;
    const [width, height] = [size.width / this.scale, size.height / this.scale];
    const isNear = (a, b) =>
      Math.max(a.x, b.x) + WIDEST_CARD > x - width && Math.min(a.x, b.x) < x + 2 * width &&
      Math.max(a.y, b.y) > y - height && Math.min(a.y, b.y) < y + 2 * height;
    for (const box of this.layout.boxes) {
      this.edges(box, isNear);
      if (!isNear(box, box)) continue;
      this.card(box);
      this.contents(box);
      this.label(box);
      this.handle(box);
      this.badge(box);
    }
    const axis = { visible: false, type: "linear" };
    return {
      data: this.sketch.data(),
      layout: {
        ...size,
        margin: { l: 0, r: 0, t: 0, b: 0 },
        xaxis: { ...axis, range: [x, x + width] },
        yaxis: { ...axis, range: [y + height, y] },
        font: { family: this.ruler.family, color: this.theme.ink },
        paper_bgcolor: CLEAR,
        plot_bgcolor: CLEAR,
        barmode: "overlay",
        dragmode: "pan",
        hovermode: false,
        showlegend: false,
      },
    };
  }

  /** The branches leave side by side, as wide as their rows, like a river that divides. */
  edges(box, isNear) {
    const { down } = this.style;
    const total = this.layout.boxes[0].card.weight;
    const full = Math.min(WIDEST_EDGE, box.height * 0.7);
    const widths = box.children.map((child) => (full * child.card.weight) / total);
    let across = box.across - widths.reduce((sum, width) => sum + width, 0) / 2;
    box.children.forEach((child, k) => {
      const from = [down ? box.y + box.height : box.x + box.width, across + widths[k] / 2];
      across += widths[k];
      if (!isNear(box, child)) return;
      const end = down ? child.y : child.x;
      const lit = this.isLit(child);
      const width = Math.max(widths[k], ((lit ? 2 : 1) * THINNEST_EDGE) / this.scale);
      const bend = end - child.lead * (down ? 0.75 : 1);
      const points = ribbonOutline(from, [bend, child.across], end, width);
      const strength = lit ? 1 : this.isFaint(child) ? 0.25 : width < 4 ? 0.55 : 0.36;
      // Each colour is a trace, so a crowd of classes gets one grey for its edges.
      const hue = this.isFaint(child) || this.legend.others || this.isGrey ? this.theme.soft : child.card.colour;
      const colour = blend(hue, this.theme.page, strength);
      this.sketch.ribbon(down ? points.map(([a, b]) => [b, a]) : points, colour, lit);
    });
  }

  card(box) {
    const { card } = box;
    const { theme, sketch } = this;
    const faint = this.isFaint(box);
    const isLeaf = !card.question && !card.rest;
    const isSelected = card.key === this.selected;
    let fill = isLeaf ? blend(card.colour, theme.card, 0.15) : theme.card;
    if ("tint" in card) fill = shadeOf([card.colour, card.tint], theme);
    if (faint) fill = theme.page;
    let line = isLeaf && !this.isGrey ? blend(card.colour, theme.card, faint ? 0.3 : 0.6) : theme.line;
    if (isSelected || this.isLit(box)) line = theme.ink;
    if (box.fold) {
      const behind = { ...box, x: box.x + 3, y: box.y + 3 };
      sketch.rectangle("stacks", behind, theme.card, theme.line, 1);
    }
    if (isSelected) {
      const halo = { x: box.x - 4, y: box.y - 4, width: box.width + 8, height: box.height + 8 };
      sketch.rectangle("halos", halo, blend(theme.soft, theme.page, 0.22));
    }
    sketch.rectangle("cards", box, fill, line, isSelected ? 2 : 1);
  }

  /** A title above a bar, or above a caption and a thin bar. If dense, all share a line. */
  contents(box) {
    const { card } = box;
    const { theme, ruler, scale, sketch, style } = this;
    if (box.height * scale < 13) return this.bar(box, { x: box.x, y: box.y, width: box.width, height: box.height });
    const colour = this.isFaint(box) || card.rest ? theme.soft : theme.ink;
    const small = { size: this.font(FONT.count), colour: card.tint ? colour : theme.soft };
    const padding = scale < 0.6 ? PADDING / 2 : PADDING;
    const [left, right] = [box.x + padding, box.x + box.width - padding];
    const hasFigures = style.dense ? scale >= READING_SCALE : box.height * scale >= 32;
    const figures = hasFigures ? [segmentOf(card), card.count] : ["", ""];
    const [upper, lower] = box.isCountAbove ? figures.toReversed() : figures;
    const before = (edge, text) => (text ? edge - ruler.width(text, small.size) / scale - 6 : edge);
    const end = before(right, style.dense && lower ? longestCount(card) : lower);
    const start = style.dense ? end - DENSE_BAR : left;
    const caption = hasFigures && card.caption && !style.dense ? ruler.shorten(card.caption, (end - start) * scale + 2, small.size) : "";
    const bottom = box.y + box.height;
    const middle = bottom - (style.dense ? box.height / 2 : caption ? 17 : hasFigures ? 13 : 6);
    const top = style.dense ? middle : box.y + (caption ? 12 : hasFigures ? 15 : 18);
    const edge = style.dense ? start - 8 : right;
    sketch.words("counts", figures[1], right, box.isCountAbove ? top : middle, "left", small);
    sketch.words("segments", figures[0], edge, box.isCountAbove ? middle : top, "left", small);
    sketch.words("captions", caption, start, middle, "right", { ...small, colour });
    this.bar(box, caption ? { x: left, y: bottom - 9, width: right - left, height: 4 } : { x: start, y: middle - 3.5, width: end - start, height: 7 });
    const title = { size: this.font(FONT.title), colour, weight: 600 };
    const room = (before(edge, upper) - left) * scale + (scale < 0.6 ? 0 : 4);
    sketch.words("titles", ruler.shorten(titleOf(card), room, title.size, 600), left, top, "right", title);
  }

  bar(box, track) {
    const { theme, sketch } = this;
    if (this.legend.ramp) sketch.rectangle("bars", track, blend(theme.soft, theme.card, 0.2));
    let { x } = track;
    for (const [colour, share] of box.card.bar) {
      const shade = this.isFaint(box) ? blend(colour, theme.page, 0.4) : colour;
      sketch.rectangle("bars", { ...track, x, width: track.width * share }, shade);
      x += track.width * share;
    }
  }

  label(box) {
    const { style, scale, theme } = this;
    const size = this.font(FONT.label);
    const tall = (style.down ? box.lead + 14 : box.height + style.gap) * scale;
    const most = scale < 0.3 ? 0 : Math.min(style.lines, Math.floor(tall / (size + 4)));
    if (!box.parent || most < 1) return;
    const room = (style.down ? box.breadth + style.gap - 10 : box.lead + (style.dense ? 20 : -12)) * scale;
    const isUsual = scale >= READING_SCALE;
    const lines = isUsual ? box.lines : this.ruler.wrap(branchOf(box.card), room, size, most);
    if (!lines.length) return;
    const width = (Math.max(...lines.map((line) => this.ruler.width(line, size))) + 10) / scale;
    const pitch = (size + 2) / scale;
    const height = lines.length * pitch + (style.dense ? 1 : 3);
    const x = style.down ? box.across - width / 2 : box.x - 8 - width;
    const y = style.down ? box.y - (box.card.mark ? 11 : 8) - height : box.across - height / 2;
    const lit = this.isLit(box);
    const colour = this.isFaint(box) ? theme.soft : theme.ink;
    const rim = lit ? theme.soft : blend(theme.line, theme.page, 0.55);
    this.sketch.rectangle("labels", { x, y, width, height }, theme.page, rim, 1);
    lines.forEach((line, k) => {
      const middle = y + height / 2 + (k + 0.5 - lines.length / 2) * pitch;
      this.sketch.words("branches", line, x + width / 2, middle, "center", { size, colour });
    });
    this.handles.push({ x, y, width, height, box, action: "select" });
  }

  /** The button that folds or unfolds a card, where its branches leave. */
  handle(box) {
    const { theme, scale, style } = this;
    if (!box.card.leaves || box.height * scale < (style.dense ? 15 : 20)) return;
    if (this.isPicture && box.open) return;
    const size = this.font(FONT.count);
    const roomy = scale >= SQUEEZED_SCALE;
    const text = box.open ? "−" : roomy ? foldLabel(box.card) : "+";
    const height = (size + (box.open ? 2 : 5)) / scale;
    const width = text.length > 1 ? (this.ruler.width(text, size) + 13) / scale : height;
    const inset = box.open ? 5 : 3;
    const x = style.down ? box.across - width / 2 : box.x + box.width - inset;
    const y = style.down ? box.y + box.height - inset : box.across - height / 2;
    this.sketch.rectangle("handles", { x, y, width, height }, theme.card, theme.line, 1);
    const font = { size, colour: theme.soft };
    this.sketch.words("folds", text, x + width / 2, y + height / 2, "center", font);
    this.handles.push({ x, y, width, height, box, action: "fold" });
  }

  badge(box) {
    if (!box.card.mark || this.scale < 0.6) return;
    const size = this.font(FONT.smallest);
    const text = this.ruler.shorten(box.card.mark, box.width * this.scale - 12, size);
    const width = (this.ruler.width(text, size) + 10) / this.scale;
    const height = (size + 3) / this.scale;
    const [x, y] = [box.x + box.width - width + 4, box.y - height + 4];
    this.sketch.rectangle("handles", { x, y, width, height }, "#5562d6");
    const font = { size, colour: "#ffffff" };
    this.sketch.words("marks", text, x + width / 2, y + height / 2, "center", font);
  }
}

/** An S-curve and then a straight stretch to `end`, as a closed outline of [along, across]. */
function ribbonOutline(from, to, end, width) {
  const [along0, across0, along1, across1] = [...from, ...to];
  const sides = [[], []];
  const [run, rise] = [along1 - along0, across1 - across0];
  const steps = 24;
  for (let step = 0; step <= steps; step++) {
    const t = step / steps;
    const along = along0 + run * (1.5 * t * (1 - t) + t ** 3);
    const across = across0 + rise * t * t * (3 - 2 * t);
    const slope = [run * (1.5 - 3 * t + 3 * t * t), rise * 6 * t * (1 - t)];
    const [a, b] = slope.map((part) => (part * width) / 2 / Math.hypot(...slope));
    sides[0].push([along - b, across + a]);
    sides[1].push([along + b, across - a]);
  }
  const tip = [[end, across1 + width / 2], [end, across1 - width / 2]];
  return [...sides[0], ...tip, ...sides[1].reverse()];
}
