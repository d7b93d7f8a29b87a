// The tree chart: what is selected, folded and in view.

import { themeOf } from "../../charts/assets/plot.js";
import { Drawing } from "./figure.js";
import { LARGEST_FIT, MARGIN, READING_SCALE, SQUEEZED_SCALE, WHOLE_SCALE, firstSight, linkCards, loosened, mostReadable, openNewCards, pathTo, scaleToFit } from "./folds.js";
import { Frame } from "./frame.js";
import { listen } from "./input.js";
import { Ruler, STYLES, layOut, shift } from "./layout.js";
import { Overview } from "./overview.js";
import { paint } from "./painters.js";

const ZOOM = { least: 0.08, most: 2.5 };
const PANEL_FIRST = 60; // ms

/**
 * `hooks` may have onSelect(id), onNeed(keys) to ask for cards that are not in the scene yet,
 * onStep() for the button that `canStep` shows, and onDrawn().
 * `memory` holds the folds and the view, and may be handed on to a later chart.
 */
export class TreeChart {
  constructor(host, hooks = {}, memory = {}) {
    this.hooks = hooks;
    this.memory = memory;
    this.ruler = null;
    this.isPressed = false;
    this.frame = new Frame(host, this);
    this.overview = new Overview(this.frame.stage, (x, y) => this.moveTo(x, y));
    this.watcher = new ResizeObserver(() => this.resized());
    this.watcher.observe(this.frame.stage);
    listen(this);
  }

  /** With a new `subject` the chart starts afresh. Otherwise a changed tree keeps its view. */
  show({ scene, selected = 0, subject = "", height = null, canStep = false }) {
    const { frame, memory } = this;
    frame.root.style.height = height ? `${height}px` : "";
    frame.root.classList.toggle("dt-filling", !height);
    frame.widen.hidden = Boolean(height);
    frame.step.parentElement.hidden = !canStep;
    this.setWide(memory.isWide);
    const isNewScene = scene !== this.scene;
    if (isNewScene) {
      this.scene = scene;
      this.cards = linkCards(scene.cards);
      frame.showLegend(scene);
    }
    const own = (card) => card.id === selected && !card.ghost && !card.rest;
    const card = scene.cards.find(own) ?? this.cards.get(memory.selected) ?? scene.cards[0];
    const hasMoved = card.key !== memory.selected;
    const traced = scene.cards.filter((card) => card.share).map((card) => card.key).join();
    if (subject !== memory.subject || traced !== memory.traced) {
      Object.assign(memory, { subject, traced, folds: null, isArranged: false });
    }
    memory.selected = card.key;
    if (isNewScene || hasMoved || !memory.folds) this.refresh(hasMoved);
  }

  get size() {
    return { width: this.frame.stage.clientWidth, height: this.frame.stage.clientHeight };
  }

  get selected() {
    return this.cards.get(this.memory.selected);
  }

  refresh(revealSelected = false) {
    const { memory } = this;
    if (!this.scene || !this.size.width) return;
    this.ruler ??= new Ruler(getComputedStyle(this.frame.root).fontFamily);
    this.frame.showPath(pathTo(this.selected), (card) => this.select(card, true));
    if (!memory.folds) return this.startAfresh();
    const wasInView = !this.layout || this.isAllInView(memory.size) || this.isAllInView();
    const fits = () => scaleToFit(this.layOut(memory.style), this.size) >= SQUEEZED_SCALE;
    openNewCards(this.scene.cards[0], memory.folds, this.selected, fits);
    if (revealSelected) this.openPathTo(this.selected);
    this.rearrange(this.selected);
    if (!memory.isMoved && wasInView && !this.isAllInView()) this.fit(SQUEEZED_SCALE);
    this.revealUnfolded();
    if (revealSelected) this.reveal([this.layout.byKey.get(memory.selected)]);
    this.draw();
  }

  startAfresh() {
    const { memory, scene } = this;
    const traced = scene.cards.filter((card) => card.share);
    const needed = [...pathTo(this.selected), ...traced].map((card) => card.key);
    const first = firstSight(scene.cards[0], needed, this.size, this.ruler, memory.chosenStyle);
    const inner = scene.cards.filter((card) => card.leaves);
    memory.folds = new Map(inner.map((card) => [card.key, first.open.has(card.key)]));
    memory.style = loosened(first.layout, this.size);
    this.layout = null;
    this.rearrange(this.selected);
    this.fitWhole();
    this.draw();
  }

  /** Lays the tree out again, with the `anchor` card staying where it is on the screen. */
  rearrange(anchor) {
    const { memory } = this;
    const { folds, style } = memory;
    const before = this.layout?.byKey.get(anchor.key);
    this.layout = this.layOut(style);
    const after = this.layout.byKey.get(anchor.key);
    if (before && after) {
      const wider = style.down ? (after.width - before.width) / 2 : 0;
      memory.origin = [before.x - after.x - wider, before.y - after.y];
    }
    shift(this.layout, memory.origin ?? [0, 0]);
    const lacks = ({ card }) => folds.get(card.key) && (card.rest || card.leaves) && !card.children.length;
    if (this.layout.boxes.some(lacks)) this.hooks.onNeed?.([...folds.keys()].filter((key) => folds.get(key)));
  }

  layOut(style) {
    return layOut(this.scene.cards[0], (card) => this.memory.folds.get(card.key), style, this.ruler);
  }

  openPathTo(card) {
    for (const step of pathTo(card).slice(0, -1)) this.memory.folds.set(step.key, true);
  }

  /** Centres the tree. One that is too large at the scale `least` is shown around its selection. */
  fit(least) {
    const { layout, memory, size } = this;
    const scale = Math.min(Math.max(scaleToFit(layout, size), least), LARGEST_FIT);
    const focus = this.nearestBox(this.selected);
    const start = (low, high, room, middle) => {
      const [span, margin] = [room / scale, MARGIN / scale];
      if (high - low + 2 * margin <= span + 1) return (low + high - span) / 2;
      return Math.min(Math.max(middle - span / 2, low - margin), high + margin - span);
    };
    const { left, top, right, bottom } = layout.bounds;
    const x = start(left, right, size.width, focus.x + focus.width / 2);
    const y = start(top, bottom, size.height, focus.y + focus.height / 2);
    memory.view = { x, y: layout.style.down ? Math.max(y, top - 56 / scale) : y, scale };
    Object.assign(memory, { size, isMoved: false });
  }

  /** All that is unfolded, for as long as its titles can be read. */
  fitWhole() {
    const least = Math.max(this.layout.style.leastScale, WHOLE_SCALE);
    this.fit(scaleToFit(this.layout, this.size) >= least ? least : READING_SCALE);
  }

  nearestBox(card) {
    return this.layout.byKey.get(pathTo(card).findLast((step) => this.layout.byKey.has(step.key)).key);
  }

  isAllInView({ width, height } = this.size) {
    const { x, y, scale } = this.memory.view;
    const { left, top, right, bottom } = this.layout.bounds;
    return left >= x && top >= y && right <= x + width / scale && bottom <= y + height / scale;
  }

  /** Pans as little as it takes to see these boxes. The last one has the final say. */
  reveal(boxes) {
    const { view } = this.memory;
    const [width, height] = [this.size.width / view.scale, this.size.height / view.scale];
    for (const box of boxes) {
      const right = box.x + box.width + (this.layout.style.down ? 0 : box.fold);
      view.x = Math.min(Math.max(view.x, right + 10 - width), box.x - 10);
      view.y = Math.min(Math.max(view.y, box.y + box.height + 12 - height), box.y - 10);
    }
  }

  look() {
    const theme = themeOf(this.frame.root);
    const path = new Set(pathTo(this.selected).map((card) => card.key));
    return { theme, path, selected: this.memory.selected, ruler: this.ruler, legend: this.scene.legend };
  }

  /** Draws once a frame, and not during a drag, which the painter is drawing itself. */
  draw() {
    cancelAnimationFrame(this.nextDraw);
    this.frame.root.ariaBusy = "true";
    this.nextDraw = requestAnimationFrame(() => {
      this.frame.root.ariaBusy = "false";
      if (!this.layout || !this.size.width) return;
      if (this.isPressed) return this.draw();
      const { plot, root } = this.frame;
      const look = this.look();
      for (const [name, colour] of Object.entries(look.theme)) root.style.setProperty(`--dt-${name}`, colour);
      this.drawing = new Drawing(this.layout, { ...this.memory.view }, this.size, look);
      paint(plot, this.drawing.figure(), (x, y) => this.panned(x, y));
      this.frame.ring.hidden = true;
      this.overview.canvas.hidden = scaleToFit(this.layout, this.size) > 0.8 * this.memory.view.scale;
      if (!this.overview.canvas.hidden) this.overview.show(this.drawing);
      this.frame.showDepth(this.layout, this.scene.depth);
      this.hooks.onDrawn?.();
    });
  }

  panned(x, y) {
    Object.assign(this.memory.view, { x, y });
    this.memory.isMoved = this.memory.isArranged = true;
    this.draw();
  }

  moveTo(x, y) {
    const { view } = this.memory;
    view.x = x - this.size.width / view.scale / 2;
    view.y = y - this.size.height / view.scale / 2;
    this.memory.isMoved = this.memory.isArranged = true;
    this.draw();
  }

  select(card, reveal = false) {
    const own = pathTo(card).findLast((step) => !step.ghost && !step.rest);
    this.memory.selected = own.key;
    this.hooks.onSelect?.(own.id);
    this.frame.showPath(pathTo(own), (step) => this.select(step, true));
    if (reveal) this.reveal([this.nearestBox(own)]);
    // Redrawing at once would hold up the node's panel, so a ring marks the card meanwhile.
    this.frame.showRing(this.nearestBox(own), this.drawing?.view ?? this.memory.view);
    setTimeout(() => this.draw(), PANEL_FIRST);
  }

  toggle(card) {
    const { memory } = this;
    const opening = !memory.folds.get(card.key);
    memory.folds.set(card.key, opening);
    this.refold(card);
    this.unfolded = opening ? card.key : null;
    this.revealUnfolded();
  }

  /** The branches just opened, which may only arrive with the next scene. */
  revealUnfolded() {
    const box = this.layout.byKey.get(this.unfolded);
    if (!box?.open) return;
    this.unfolded = null;
    this.reveal([...box.children.toReversed(), box]);
  }

  foldLevel() {
    const depth = this.layout.boxes.at(-1).depth - 1;
    for (const box of this.layout.boxes) if (box.depth === depth) this.memory.folds.set(box.card.key, false);
    this.refoldLevel();
  }

  unfoldLevel() {
    for (const box of this.layout.boxes) if (box.fold) this.memory.folds.set(box.card.key, true);
    this.refoldLevel();
  }

  /** The whole tree stays in view, turned if that helps, for as long as its titles can be read. */
  refoldLevel() {
    const { memory, scene, size } = this;
    const styles = Object.values(STYLES).filter(({ down }) => down === (memory.chosenStyle?.down ?? down));
    const best = mostReadable(styles.map((style) => this.layOut(style)), size);
    memory.style = loosened(best, size);
    this.refold(scene.cards[0]);
    this.fit(scaleToFit(best, size) >= best.style.leastScale ? ZOOM.least : READING_SCALE);
  }

  /** After the user's own fold. A selection that it hides moves up to the folded card. */
  refold(anchor) {
    this.memory.isArranged = this.memory.isMoved = true;
    this.rearrange(anchor);
    const { card } = this.nearestBox(this.selected);
    if (card !== this.selected) this.select(card);
    this.draw();
  }

  fitAll() {
    this.fit(ZOOM.least);
    this.draw();
  }

  zoom(factor, x = this.size.width / 2, y = this.size.height / 2) {
    const { view } = this.memory;
    const scale = Math.min(Math.max(view.scale * factor, ZOOM.least), ZOOM.most);
    const shift = 1 / view.scale - 1 / scale;
    Object.assign(view, { x: view.x + x * shift, y: view.y + y * shift, scale });
    this.memory.isMoved = this.memory.isArranged = true;
    this.draw();
  }

  turn() {
    const { memory } = this;
    memory.style = memory.chosenStyle = memory.style.down ? STYLES.right : STYLES.down;
    if (!memory.isArranged) return this.startAfresh();
    this.rearrange(this.selected);
    this.fit(READING_SCALE);
    this.draw();
  }

  /** The page's stylesheet makes the room. */
  setWide(isWide = false) {
    this.memory.isWide = isWide;
    this.frame.root.classList.toggle("dt-wide", isWide);
    this.frame.widen.ariaPressed = String(isWide);
  }

  resized() {
    const { memory, size } = this;
    if (!size.width) return;
    // A scrollbar or a line of text that comes or goes is no reason to fold the tree anew.
    const isFar = (side) => Math.abs(size[side] - memory.size?.[side]) > 60;
    const isCut = !memory.isArranged && this.layout && scaleToFit(this.layout, size) < SQUEEZED_SCALE;
    if (isFar("width") || isFar("height") || isCut) {
      if (!memory.isArranged) memory.folds = null;
      else if (this.layout && !memory.isMoved) this.fit(READING_SCALE);
    } else if (this.layout && !memory.isArranged) {
      this.fitWhole();
    }
    this.refresh();
  }

  destroy() {
    this.watcher.disconnect();
    cancelAnimationFrame(this.nextDraw);
    window.Plotly?.purge(this.frame.plot);
    this.frame.root.remove();
  }
}
