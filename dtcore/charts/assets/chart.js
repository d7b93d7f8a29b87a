// The tree chart: what is selected, folded and in view, and the mouse and keys that change it.

const PLOT_CONFIG = {
  displayModeBar: false, showSendToCloud: false, doubleClick: false, scrollZoom: false,
  showTips: false, showAxisDragHandles: false,
};
const ZOOM = { least: 0.08, most: 2.5 };
const CLICK_SLOP = 6;

/**
 * `hooks` may have onSelect(id), and onNeed(keys) to ask for cards that are not in the scene yet.
 * `memory` holds the folds and the view, and may be handed on to a later chart.
 */
class TreeChart {
  constructor(host, hooks = {}, memory = {}) {
    Object.assign(this, { host, hooks, memory });
    this.frame = new Frame(host, this);
    this.listen();
  }

  /** With a new `subject` the chart starts afresh. Otherwise a changed tree keeps its view. */
  show({ scene, selected = 0, subject = "", height = null }) {
    const { frame, memory } = this;
    frame.root.style.height = height ? `${height}px` : "";
    frame.root.classList.toggle("dt-filling", !height);
    frame.widen.hidden = Boolean(height);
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
    const wasInView = !this.drawing || !this.layout || this.isAllInView(this.drawing.size);
    openNewCards(this.scene.cards[0], memory.folds);
    if (revealSelected) this.openPathTo(this.selected);
    this.rearrange(this.selected);
    if (!memory.isMoved && wasInView && !this.isAllInView()) this.fit(READING_SCALE);
    this.revealUnfolded();
    if (revealSelected) this.reveal([this.layout.byKey.get(memory.selected)]);
    this.draw();
  }

  startAfresh() {
    const { memory, scene } = this;
    const traced = scene.cards.filter((card) => card.share);
    const needed = [...pathTo(this.selected).slice(0, -1), ...traced].map((card) => card.key);
    const first = firstSight(scene.cards[0], needed, this.size, this.ruler, memory.chosenStyle);
    const inner = scene.cards.filter((card) => card.leaves);
    memory.folds = new Map(inner.map((card) => [card.key, first.open.has(card.key)]));
    memory.style = loosened(first.layout, this.size);
    this.layout = null;
    this.rearrange(this.selected);
    this.fit(READING_SCALE);
    this.draw();
  }

  /** Lays the tree out again, with the `anchor` card staying where it is on the screen. */
  rearrange(anchor) {
    const { folds, style, view } = this.memory;
    const before = this.layout?.byKey.get(anchor.key);
    this.layout = layOut(this.scene.cards[0], (card) => folds.get(card.key), style, this.ruler);
    const after = this.layout.byKey.get(anchor.key);
    if (before && after) {
      view.x += after.x - before.x + (style.down ? (after.width - before.width) / 2 : 0);
      view.y += after.y - before.y;
    }
    const lacks = ({ card }) => folds.get(card.key) && (card.rest || card.leaves) && !card.children.length;
    if (this.layout.boxes.some(lacks)) this.hooks.onNeed?.([...folds.keys()].filter((key) => folds.get(key)));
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
    const ink = getComputedStyle(this.frame.root).color.match(/[\d.]+/g);
    const theme = Number(ink[1]) > 128 ? THEMES.dark : THEMES.light;
    const path = new Set(pathTo(this.selected).map((card) => card.key));
    return { theme, path, selected: this.memory.selected, ruler: this.ruler, legend: this.scene.legend };
  }

  /** Draws once a frame, and not during a drag, which Plotly is drawing itself. */
  draw() {
    cancelAnimationFrame(this.nextDraw);
    this.frame.root.ariaBusy = "true";
    this.nextDraw = requestAnimationFrame(() => {
      this.frame.root.ariaBusy = "false";
      if (!this.layout || !this.size.width) return;
      if (this.press) return this.draw();
      const { plot, root } = this.frame;
      const look = this.look();
      for (const [name, colour] of Object.entries(look.theme)) root.style.setProperty(`--dt-${name}`, colour);
      this.drawing = new Drawing(this.layout, { ...this.memory.view }, this.size, look);
      const { data, layout } = this.drawing.figure();
      const isFirst = !plot.on;
      Plotly.react(plot, data, layout, PLOT_CONFIG);
      if (isFirst) plot.on("plotly_relayout", () => this.panned());
      this.frame.showDepth(this.layout, this.scene.depth);
    });
  }

  panned() {
    const { xaxis, yaxis } = this.frame.plot.layout;
    Object.assign(this.memory.view, { x: xaxis.range[0], y: yaxis.range[1] });
    this.memory.isMoved = this.memory.isArranged = true;
    this.draw();
  }

  select(card, reveal = false) {
    const own = pathTo(card).findLast((step) => !step.ghost && !step.rest);
    this.memory.selected = own.key;
    this.hooks.onSelect?.(own.id);
    this.host.dispatchEvent(new CustomEvent("nodeselect", { detail: own.id }));
    this.frame.showPath(pathTo(own), (step) => this.select(step, true));
    if (reveal) this.reveal([this.nearestBox(own)]);
    this.draw();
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
    this.refold(this.scene.cards[0]);
    this.fit(READING_SCALE);
  }

  unfoldLevel() {
    for (const box of this.layout.boxes) if (box.fold) this.memory.folds.set(box.card.key, true);
    this.refold(this.scene.cards[0]);
    this.fit(READING_SCALE);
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

  download(format) {
    const figure = pictureOf(this.layout, this.look());
    const { width, height } = figure.layout;
    const scale = format === "png" && width * height < 8e6 ? 2 : 1;
    Plotly.downloadImage(figure, { format, width, height, scale, filename: "tree" });
  }

  /** What lies under the pointer. Plotly's own clicks wait on its hover, and some get lost. */
  hit(event) {
    if (!this.drawing) return {};
    const corner = this.frame.stage.getBoundingClientRect();
    const [left, top] = [event.clientX - corner.left, event.clientY - corner.top];
    const { view, handles, layout } = this.drawing;
    const [x, y] = [view.x + left / view.scale, view.y + top / view.scale];
    const covers = (r) => x >= r.x && x <= r.x + r.width && y >= r.y && y <= r.y + r.height;
    const { box, action } = handles.find(covers) ?? { box: layout.boxes.find(covers), action: "select" };
    return { card: box && this.cards.get(box.card.key), action, left, top };
  }

  click({ card, action }) {
    if (!card || !this.layout.byKey.has(card.key)) return;
    if (action === "fold" || card.rest) this.toggle(card);
    else this.select(card);
  }

  key(event) {
    const box = this.nearestBox(this.selected);
    const order = this.layout.style.down ? "Up Down Left Right" : "Left Right Up Down";
    const move = order.split(" ").indexOf(event.key.replace("Arrow", ""));
    const peers = this.layout.boxes.filter((other) => other.depth === box.depth && !other.card.rest);
    if (move === 1 && box.fold) this.toggle(box.card);
    const at = peers.indexOf(box);
    const next = [box.card.above, box.card.children[0], peers[at - 1]?.card, peers[at + 1]?.card][move];
    if (next) this.select(next, true);
    else if (event.key === "Home") this.select(this.scene.cards[0], true);
    else if (["Enter", " "].includes(event.key) && box.card.leaves) this.toggle(box.card);
    else if (["+", "=", "-"].includes(event.key)) this.zoom(event.key === "-" ? 0.8 : 1.25);
    else if (move < 0) return;
    event.preventDefault();
  }

  listen() {
    const { stage, tip, root } = this.frame;
    stage.addEventListener("pointerdown", (down) => {
      if (down.button) return;
      this.press = this.hit(down);
      tip.hidden = true;
      stage.focus({ preventScroll: true, focusVisible: false });
      const pressing = new AbortController();
      const release = (up) => {
        const { press } = this;
        this.press = null;
        pressing.abort();
        const distance = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY);
        if (up.type === "pointerup" && distance <= CLICK_SLOP) this.click(press);
      };
      for (const type of ["pointerup", "pointercancel"]) {
        window.addEventListener(type, release, { capture: true, signal: pressing.signal });
      }
    }, true);
    stage.addEventListener("pointermove", (event) => {
      const { card, action, left, top } = this.press ? {} : this.hit(event);
      stage.classList.toggle("dt-pointing", Boolean(card));
      if (card && action === "select") this.frame.showTip(card, left, top);
      else tip.hidden = true;
    });
    stage.addEventListener("pointerleave", () => (tip.hidden = true));
    stage.addEventListener("keydown", (event) => {
      if (this.layout && !event.ctrlKey && !event.metaKey && !event.altKey) this.key(event);
    });
    // A chart among other things lets the wheel scroll the page, until it is clicked.
    stage.addEventListener("wheel", (event) => {
      const isMeant = event.ctrlKey || root.matches(".dt-filling") || stage.matches(":focus");
      if (!isMeant || !this.drawing) return;
      event.preventDefault();
      const { left, top } = this.hit(event);
      const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 4 : 1);
      tip.hidden = true;
      this.zoom(Math.exp(-Math.max(Math.min(pixels, 200), -200) / 600), left, top);
    }, { passive: false });
    // The stylesheet gives the text colour a transition, which tells of a change of theme.
    root.addEventListener("transitionend", (event) => event.target === root && this.draw());
    this.watcher = new ResizeObserver(() => this.resized());
    this.watcher.observe(stage);
  }

  resized() {
    const { memory, size } = this;
    if (!size.width) return;
    // A scrollbar or a line of text that comes or goes is no reason to rearrange the tree.
    const isFar = (side) => Math.abs(size[side] - memory.size?.[side]) > 60;
    if (isFar("width") || isFar("height")) {
      if (!memory.isArranged) memory.folds = null;
      else if (this.layout && !memory.isMoved) this.fit(READING_SCALE);
    }
    this.refresh();
  }

  destroy() {
    this.watcher.disconnect();
    cancelAnimationFrame(this.nextDraw);
    Plotly.purge(this.frame.plot);
    this.frame.root.remove();
  }
}
