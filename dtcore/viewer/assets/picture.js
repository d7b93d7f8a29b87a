// The tree as a figure for a paper: on white, with nothing cut short, and with its own key.

import { PICTURE, THEMES, element } from "../../charts/assets/plot.js";
import { Drawing, blend, shadeOf } from "./figure.js";
import { linkCards } from "./folds.js";
import { FONT, Ruler, STYLES, layOut } from "./layout.js";
import { downloadSketch, svgOf } from "./painters.js";

const PAPER = THEMES.light;
const BORDER = 24;
const NARROWEST = 560;
const RAMP = { width: 240, steps: 48 };
const WIDTHS = { "One column": 85, "A page": 170, "A slide or a page on its side": 250, "A poster": 500 }; // mm
const SMALLEST_PRINT = 5; // points

function greyOf(lightness) {
  return `#${Math.round(255 * lightness).toString(16).padStart(2, "0").repeat(3)}`;
}

/** Hues of like brightness would print alike, so classes get greys by their order, and amounts by size. */
function inGrey(boxes, legend) {
  const hues = legend.classes?.map(([, colour]) => colour) ?? [legend.ramp[0][0], legend.ramp.at(-1)[0]];
  const byOrder = (hue) => greyOf(hues.includes(hue) ? 0.82 - (0.7 * hues.indexOf(hue)) / Math.max(hues.length - 1, 1) : 0.9);
  const byAmount = (share) => greyOf(0.85 - 0.75 * share);
  const isAmount = legend.ramp?.[0][1] === null;
  for (const box of boxes) {
    const { card } = box;
    const grey = (hue) => (isAmount ? byAmount(card.bar[0]?.[1] ?? 0) : byOrder(hue));
    box.card = { ...card, colour: grey(card.colour), bar: card.bar.map(([hue, share]) => [grey(hue), share]) };
  }
  const stop = ([hue, tint], k, all) => [isAmount ? byAmount(0.06 + (0.94 * k) / (all.length - 1)) : byOrder(hue), tint];
  return { ...legend, classes: legend.classes?.map(([name, hue]) => [name, byOrder(hue)]), ramp: legend.ramp?.map(stop) };
}

/** Draws the legend from this corner, and gives its height. */
function drawLegend({ sketch, legend, ruler, theme }, left, top, width) {
  const font = { size: FONT.label, colour: theme.ink };
  if (legend.classes) {
    let [x, y] = [left, top + 8];
    for (const [name, colour] of legend.classes) {
      const wide = ruler.width(name, font.size) + 34;
      if (x > left && x + wide > left + width) [x, y] = [left, y + 20];
      sketch.rectangle("bars", { x, y: y - 5.5, width: 11, height: 11 }, colour, theme.line, 1);
      sketch.words("legend", name, x + 16, y, "right", font);
      x += wide;
    }
    return y + 12 - top;
  }
  const x = left + ruler.width(legend.name, font.size) + 36;
  const stops = legend.ramp.map((stop) => shadeOf(stop, theme));
  sketch.layer("ramp", 0);
  for (let step = 0; step < RAMP.steps; step++) {
    const at = ((step + 0.5) / RAMP.steps) * (stops.length - 1);
    const part = { x: x + (step * RAMP.width) / RAMP.steps, y: top + 2, width: RAMP.width / RAMP.steps + 0.5, height: 12 };
    sketch.rectangle("ramp", part, blend(stops[Math.floor(at) + 1], stops[Math.floor(at)], at % 1));
  }
  sketch.words("legend", legend.name, left, top + 8, "right", font);
  [legend.ends[0], legend.middle, legend.ends[1]].forEach((text, k) => {
    sketch.words("legend", text, x + (k * RAMP.width) / 2, top + 25, "center", font);
  });
  return 36;
}

/** A node's number on its top left corner, and any p-value on its top right. */
function drawNumbers({ sketch, layout, ruler, theme }) {
  const font = { size: FONT.smallest, colour: theme.soft };
  for (const { card, x, y, width } of layout.boxes.filter(({ card }) => !card.ghost && !card.rest)) {
    const tag = (text, edge, side) => {
      const wide = ruler.width(text, font.size) + 9;
      const start = side === "left" ? edge : edge - wide;
      sketch.rectangle("handles", { x: start, y: y - 11, width: wide, height: 14 }, theme.card, theme.line, 1);
      sketch.words("numbers", text, start + wide / 2, y - 4, "center", font);
    };
    tag(String(card.id), x - 4, "left");
    if (card.significance) tag(card.significance, x + width + 4, "right");
  }
}

/** `isOpen` says which cards' branches are drawn. */
export function pictureOf(scene, isOpen, isDown, isGrey) {
  const ruler = new Ruler(PICTURE.font); // a picture has not the page's font
  const words = scene.cards.flatMap((card) => card.way?.split(/\s+/) ?? []);
  const label = Math.min(words.reduce((most, word) => Math.max(most, ruler.width(word, FONT.label)), 200), 400);
  const style = { ...(isDown ? STYLES.down : STYLES.right), widest: 400, label, lines: 20, gap: 18 };
  const inFull = (card) => ({ ...card, branch: card.way ?? card.branch, mark: null, children: card.children.map(inFull) });
  const layout = layOut(inFull(scene.cards[0]), isOpen, style, ruler);
  const { left, top, right, bottom } = layout.bounds;
  const width = Math.max(right - left, NARROWEST, ruler.width(scene.legend.name ?? "", FONT.label) + RAMP.width + 70);
  const x = (left + right - width) / 2;
  const legend = isGrey ? inGrey(layout.boxes, scene.legend) : scene.legend;
  const theme = isGrey ? { ...PAPER, line: "#bbbbbb", ink: "#000000", soft: "#505050" } : PAPER;
  const view = { x: x - BORDER, y: top - BORDER, scale: 1 };
  const drawing = new Drawing(layout, view, null, { theme, legend, ruler, path: new Set(), isPicture: true, isGrey });
  drawNumbers(drawing);
  let y = bottom + BORDER;
  y += drawLegend(drawing, x, y, width) + 10;
  const has = (name) => layout.boxes.some(({ card }) => card[name]);
  const note = [scene.footnote, "Nodes are numbered from 0.", has("segment") ? "# is the leaf's rank among the segments." : ""];
  for (const line of ruler.wrap(note.join(" ").trim(), width, FONT.label, 9)) {
    drawing.sketch.words("footnote", line, x, y, "right", { size: FONT.label, colour: theme.soft });
    y += 17;
  }
  drawing.size = { width: Math.ceil(width + 2 * BORDER), height: Math.ceil(y - top + 1.5 * BORDER) };
  return { figure: drawing.figure(), theme };
}

/** For a printed page: the way round that leaves the text largest in the host. */
export function showPicture(host, scene) {
  linkCards(scene.cards);
  const figures = [true, false].map((isDown) => pictureOf(scene, () => true, isDown, false).figure);
  const scale = ({ layout }) => Math.min(host.clientWidth / layout.width, host.clientHeight / layout.height);
  host.append(svgOf(scale(figures[0]) >= 0.9 * scale(figures[1]) ? figures[0] : figures[1]));
}

/** Opens the download dialog of a chart. */
export function offerPicture({ scene, memory, frame }) {
  const field = (name, control) => element("label", "", element("span", "", name), Object.assign(control, { ariaLabel: name }));
  const choice = (options, value) => Object.assign(element("select", "", ...options.map(([text, key]) => new Option(text, key))), { value });
  const isComplete = scene.cards.every((card) => !card.rest && (!card.leaves || card.children.length));
  const whole = isComplete ? "The whole tree" : `The top ${scene.cards.length.toLocaleString("en")} nodes`;
  const title = Object.assign(element("input", ""), { value: scene.title });
  const part = choice([[whole, "whole"], ["What is unfolded", "unfolded"]], isComplete ? "whole" : "unfolded");
  const colours = choice([["Colour", "colour"], ["Greyscale", "grey"]], "colour");
  const width = choice(Object.entries(WIDTHS).map(([name, mm]) => [`${name}, ${mm} mm`, mm]), WIDTHS["A page"]);
  const direction = choice([["Top to bottom", "down"], ["Left to right", "right"]], "down");
  const note = element("p", "dt-soft");
  const draw = (isDown = direction.value === "down") => {
    const isOpen = (card) => (part.value === "whole" ? !card.children[0].ghost || memory.folds.get(card.key) : memory.folds.get(card.key));
    return pictureOf(scene, isOpen, isDown, colours.value === "grey");
  };
  const pointsOf = ({ figure }) => (FONT.count * Number(width.value) * 72) / 25.4 / figure.layout.width;
  const describe = () => {
    const points = pointsOf(draw());
    const advice = points < SMALLEST_PRINT ? " That is too small to read: choose a wider size, turn the tree or fold part of it." : "";
    note.textContent = `The smallest text prints at ${points.toFixed(1)} pt.${advice} A PNG has 300 dots an inch.`;
  };
  if (pointsOf(draw(true)) < Math.min(1.3 * SMALLEST_PRINT, pointsOf(draw(false)))) direction.value = "right";
  while (pointsOf(draw()) < SMALLEST_PRINT && width.selectedIndex < width.length - 1) width.selectedIndex++;
  const save = (format) => {
    const { figure, theme } = draw();
    downloadSketch(figure, title.value.trim(), theme, format, Number(width.value));
    dialog.close();
  };
  const action = (text, onclick) => Object.assign(element("button", "", text), { type: "button", onclick });
  const dialog = element(
    "dialog", "dt-dialog", element("b", "", "Download a figure"),
    field("Title", title), field("Show", part), field("Direction", direction), field("Colours", colours), field("Width", width), note,
    element("div", "", action("Download PNG", () => save("png")), action("Download SVG", () => save("svg")), action("Cancel", () => dialog.close())),
  );
  Object.assign(dialog, { ariaLabel: "Download a figure", onchange: describe, onclose: () => dialog.remove() });
  describe();
  frame.root.append(dialog);
  dialog.showModal();
}
