// A plot of plots.py. It is plain SVG, so that it is there in the same frame as the words around it.

import { PICTURE, element, saveButtons, themeOf } from "../../charts/assets/plot.js";
import { Sketch } from "./figure.js";
import { Ruler } from "./layout.js";
import { downloadSketch, svgOf } from "./painters.js";
import { numberText, ticksOf, valueText } from "./ticks.js";

const PLOT = { font: 12, line: 18, margin: 10, grid: "rgba(141, 152, 170, 0.22)", reach: 24 };
const INK = { size: PLOT.font, colour: "currentColor" };

/** The least and the most, with some room beyond. Halves keep the largest numbers finite. */
/** @returns {[number, number]} */
function rangeOf(values, room) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const spare = (high / 2 - low / 2) * 2 * room || (low === high ? Math.abs(low) / 10 || 1 : 0);
  return [Math.max(low - spare, -Number.MAX_VALUE), Math.min(high + spare, Number.MAX_VALUE)];
}

function scaleOf([low, high], from, to) {
  return (value) => from + (to - from) * ((value / 2 - low / 2) / (high / 2 - low / 2));
}

function heightsOf({ series, isStacked }) {
  if (!isStacked) return series.flatMap(({ y }) => y);
  return series[0].y.map((_, bin) => series.reduce((sum, { y }) => sum + y[bin], 0));
}

/** Lays a plot out from the top down. `probes` are what the pointer can read, with their places. */
class PlotDrawing {
  plot; width; ruler; margin; left; right;
  sketch = new Sketch();
  probes = [];
  y = 0;

  constructor(plot, width, ruler, margin = 0) {
    Object.assign(this, { plot, width, ruler, margin });
    this.sketch.layer("bars", 0);
    this.sketch.layer("dots", 4);
    const axes = plot.parts.map((part) => this.upright(part));
    const labels = axes.flatMap(({ ticks }) => ticks.map(([, text]) => ruler.width(text, PLOT.font)));
    [this.left, this.right] = [margin + Math.max(...labels, 14) + 7, width - margin - PLOT.margin];
    const places = plot.parts.flatMap(({ edges, series }) => edges ?? series.flatMap(({ x }) => x));
    this.range = rangeOf([...places, ...plot.rules.map(([x]) => x)], 0.02);
    this.across = scaleOf(this.range, this.left, this.right);
    this.legend();
    plot.parts.forEach((part, k) => this.part(part, axes[k]));
    this.foot();
  }

  figure() {
    const [width, height] = [this.width, Math.ceil(this.y + this.margin)];
    const axes = { xaxis: { range: [0, width] }, yaxis: { range: [height, 0] } };
    return { data: this.sketch.data(), layout: { width, height, ...axes, font: { family: this.ruler.family } } };
  }

  upright(part) {
    const isFromZero = part.edges || part.isFromZero;
    const heights = [...heightsOf(part), ...(isFromZero ? [0] : [])];
    const range = rangeOf(heights, 0.06);
    if (isFromZero && Math.min(...heights) >= 0) range[0] = 0;
    return { range, ticks: ticksOf("number", range, 4) };
  }

  legend() {
    let x = this.margin;
    for (const series of this.plot.parts.flatMap((part) => part.series)) {
      if (series.name === null) continue;
      const name = this.ruler.shorten(series.name, 130, PLOT.font);
      const wide = this.ruler.width(name, PLOT.font) + 15;
      if (x > this.margin && x + wide > this.right) [x, this.y] = [this.margin, this.y + PLOT.line];
      this.mark(series, x + 5, this.y + PLOT.line / 2, series.kind === "bars" ? 10 : 6);
      this.sketch.words("legend", name, x + 14, this.y + PLOT.line / 2, "right", INK);
      x += wide + 12;
    }
    if (x > this.margin) this.y += PLOT.line;
  }

  mark({ kind, colour }, x, y, size) {
    if (kind === "diamonds") return this.sketch.ribbon([[x - 6, y], [x, y - 6], [x + 6, y], [x, y + 6]], colour, false, 2);
    this.sketch.rectangle(kind, { x: x - size / 2, y: y - size / 2, width: size, height: size }, colour);
  }

  part(part, { range, ticks }) {
    const { sketch, across } = this;
    const name = this.ruler.shorten(part.name, this.right - this.margin, PLOT.font, 600);
    sketch.words("parts", name, this.margin, this.y + 16, "right", { ...INK, weight: 600 });
    const [top, bottom] = [this.y + 30, this.y + 30 + part.height];
    const up = scaleOf(range, bottom, top);
    for (const [value, text] of ticks) {
      sketch.rectangle("bars", { x: this.left, y: up(value) - 0.5, width: this.right - this.left, height: 1 }, PLOT.grid);
      sketch.words("heights", text, this.left - 6, up(value), "left", INK);
    }
    if (part.edges) this.bars(part, up);
    for (const series of part.edges ? [] : part.series) {
      const points = series.x.map((x, k) => [across(x), up(series.y[k])]);
      if (series.kind === "line") sketch.line(points, series.colour, 1.5);
      else points.forEach(([x, y]) => this.mark(series, x, y, points.length < 60 || series.name === null ? 6 : 3.5));
      const said = (k) => `${this.text(series.x[k])}: ${numberText(series.y[k], (range[1] - range[0]) / 1e3)}`;
      points.forEach(([x, y], k) => this.probes.push({ x, y, said: () => said(k) }));
    }
    for (const [x, colour] of this.plot.rules) sketch.line([[across(x), top], [across(x), bottom]], colour, 2, "2 3");
    this.y = bottom;
  }

  bars({ edges, series, isStacked }, up) {
    edges.slice(1).forEach((end, bin) => {
      const [from, to] = [edges[bin], end].map(this.across);
      const width = ((to - from) * 0.92) / (isStacked ? 1 : series.length);
      let base = 0;
      series.forEach(({ name, colour, y }, k) => {
        if (!y[bin]) return;
        const x = from + (to - from) * 0.04 + (isStacked ? 0 : k * width);
        const [top, bottom] = [up(base + y[bin]), up(base)];
        this.sketch.rectangle("bars", { x, y: top, width, height: bottom - top }, colour);
        const said = () => `${name}: ${y[bin].toLocaleString("en")}, from ${this.text(edges[bin])} to ${this.text(end)}`;
        this.probes.push({ x: x + width / 2, y: top, bottom, said });
        if (isStacked) base += y[bin];
      });
    });
  }

  text(value) {
    return valueText(this.plot.kind, value, this.range[1] / 1e3 - this.range[0] / 1e3);
  }

  /** A label that would touch the last one, or be cut off, is left out. */
  foot() {
    const { plot, ruler, sketch } = this;
    let free = 0;
    for (const [value, text] of ticksOf(plot.kind, this.range, plot.kind === "number" ? 7 : 5)) {
      const [x, half] = [this.across(value), ruler.width(text, PLOT.font) / 2];
      if (x - half < free || x + half > this.width) continue;
      sketch.words("ticks", text, x, this.y + 12, "center", INK);
      free = x + half + 8;
    }
    const name = ruler.shorten(plot.name, this.right - this.left - 140, PLOT.font);
    sketch.words("axis", name, (this.left + this.right) / 2, this.y + 30, "center", INK);
    this.y += 40;
  }

  probeNear(x, y) {
    const distance = (probe) => Math.hypot(probe.x - x, Math.max(probe.y - y, y - (probe.bottom ?? probe.y), 0));
    return this.probes.filter((probe) => distance(probe) < PLOT.reach).sort((a, b) => distance(a) - distance(b))[0];
  }
}

/** An element for the plot, whose `draw(width, ruler)` fills it. */
export function plotElement(plot) {
  const [canvas, tip] = [element("div", "dt-sketch"), element("div", "dt-reading")];
  const save = (format) => {
    const picture = new PlotDrawing(plot, PICTURE.narrowest, new Ruler(PICTURE.font), 24);
    downloadSketch(picture.figure(), plot.title, themeOf(canvas), format);
  };
  const made = element("div", "dt-framed", canvas, tip, element("div", "dt-save", ...saveButtons(save)));
  Object.assign(canvas, { role: "img", ariaLabel: plot.title, onpointerleave: () => (tip.hidden = true) });
  tip.hidden = true;
  made.draw = (width, ruler) => {
    const drawing = new PlotDrawing(plot, width, ruler);
    canvas.replaceChildren(svgOf(drawing.figure()));
    canvas.onpointermove = ({ clientX, clientY }) => {
      const { left, top } = canvas.getBoundingClientRect();
      const probe = drawing.probeNear(clientX - left, clientY - top);
      tip.hidden = !probe;
      if (!probe) return;
      tip.textContent = probe.said();
      tip.style.left = `${Math.max(Math.min(probe.x - tip.offsetWidth / 2, width - tip.offsetWidth), 0)}px`;
      tip.style.top = `${probe.y - tip.offsetHeight - 8}px`;
    };
  };
  return made;
}
