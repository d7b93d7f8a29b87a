// Where each card goes. Units are pixels at full size, and y runs down the page.

export const FONT = { title: 13.5, label: 12.8, count: 11.5, smallest: 11 };
export const PADDING = 10;
const LINE = 15;
export const DENSE_BAR = 34;

// "down" is the textbook's way, "right" suits bushy trees and "dense" very wide splits.
// Under `leastScale`, too little of a title is left to be of use.
export const STYLES = {
  down: {
    down: true, height: 46, narrowest: 78, gap: 12, curve: 46, label: 132, lines: 2, leastScale: 0.4,
  },
  right: {
    down: false, height: 44, narrowest: 96, gap: 9, curve: 44, label: 168, lines: 2, leastScale: 0.3,
  },
  dense: {
    down: false, height: 19, narrowest: 110, gap: 2, curve: 64, label: 240, lines: 1, leastScale: 0.72,
    dense: true,
  },
};
export const WIDEST_CARD = 210;

/** Measures text in the page's font, and shortens or wraps it to a width. */
export class Ruler {
  constructor(family) {
    this.family = family;
    this.pen = document.createElement("canvas").getContext("2d");
    this.widths = new Map();
  }

  width(text, size, weight = 400) {
    const key = `${weight} ${text}`;
    if (!this.widths.has(key)) {
      this.pen.font = `${weight} 13px ${this.family}`;
      this.widths.set(key, (this.pen.measureText(text).width / 13) * 1.02);
    }
    return this.widths.get(key) * size;
  }

  /** Cuts from the middle, since long names tend to differ at one end or the other. */
  shorten(text, room, size, weight = 400) {
    if (this.width(text, size, weight) <= room + 0.5) return text;
    const letters = [...text];
    const most = Math.ceil((letters.length * room) / this.width(text, size, weight));
    for (let kept = Math.min(most, letters.length - 1); kept >= 3; kept--) {
      const tail = kept < 10 ? 0 : Math.floor(kept / 3);
      const ends = [letters.slice(0, kept - tail), letters.slice(letters.length - tail)];
      const short = ends.map((end) => end.join("").trim()).join("…");
      if (this.width(short, size, weight) <= room) return short;
    }
    return "";
  }

  /** The last of the `most` lines takes all that is left. */
  wrap(text, room, size, most) {
    const [words, lines] = [text ? text.split(/\s+/) : [], []];
    while (words.length) {
      const fits = (n) => this.width(words.slice(0, n).join(" "), size) <= room + 0.5;
      let n = 1;
      while (n < words.length && fits(n + 1)) n++;
      if (n > 1 && /^[≤>≥=]$/.test(words[n - 1]) && n < words.length) n--;
      lines.push(words.splice(0, lines.length + 1 < most ? n : words.length).join(" "));
    }
    return lines.map((line) => this.shorten(line, room, size)).filter(Boolean);
  }
}

export function segmentOf(card) {
  return card.segment ? `#${card.segment}` : "";
}

export function titleOf(card) {
  return card.rest ?? card.title;
}

export function branchOf(card) {
  const partly = card.parent && card.share < 0.9995;
  return partly ? `${card.branch} · ${Math.round(card.share * 100) || "<1"}%` : card.branch;
}

/** Among siblings, so that their bars line up. */
export function longestCount({ above, count }) {
  const longer = (most, card) => (card.count.length > most.length ? card.count : most);
  return above ? (above.longestBelow ??= above.children.reduce(longer, "")) : count;
}

export function foldLabel(card) {
  return `+${card.leaves.toLocaleString("en")} ${card.removed ? "pruned" : "leaves"}`;
}

/** The boxes of the cards that are in sight, parents first, and the bounds of them all. */
export function layOut(root, isOpen, style, ruler) {
  const boxes = [measure(root, null, isOpen, style, ruler)];
  for (const box of boxes) {
    if (!box.open) continue;
    box.children = box.card.children.map((card) => measure(card, box, isOpen, style, ruler));
    boxes.push(...box.children);
  }
  const levels = levelsOf(boxes, style);
  pack(boxes, style);
  const bounds = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const box of boxes) {
    const level = levels[box.depth];
    box.across = box.parent ? box.parent.across + box.offset : 0;
    box.lead = level.lead;
    if (!style.down) box.width = level.size;
    box.x = style.down ? box.across - box.width / 2 : level.start;
    box.y = style.down ? level.start : box.across - box.height / 2;
    const folded = box.card.leaves && !box.open;
    const half = box.breadth / 2;
    bounds.left = Math.min(bounds.left, style.down ? box.across - half : box.x);
    bounds.top = Math.min(bounds.top, box.y - (box.card.mark ? 8 : 0));
    const right = style.down ? box.across + half : box.x + box.width + (folded ? box.fold : 0);
    bounds.right = Math.max(bounds.right, right);
    bounds.bottom = Math.max(bounds.bottom, box.y + box.height + (style.down && folded ? 22 : 0));
  }
  return { boxes, bounds, style, byKey: new Map(boxes.map((box) => [box.card.key, box])) };
}

export function shift({ boxes, bounds, style }, [right, down]) {
  for (const box of boxes) {
    box.x += right;
    box.y += down;
    box.across += style.down ? right : down;
  }
  for (const side of ["left", "right"]) bounds[side] += right;
  for (const side of ["top", "bottom"]) bounds[side] += down;
}

function measure(card, parent, isOpen, style, ruler) {
  const count = ruler.width(style.dense ? longestCount(card) : card.count, FONT.label);
  const beside = style.dense ? count + DENSE_BAR + 16 : 0;
  const segment = card.segment ? ruler.width(segmentOf(card), FONT.label) + 8 : 0;
  const title = ruler.width(titleOf(card), FONT.title, 600) + beside;
  const caption = card.caption && !style.dense ? ruler.width(card.caption, FONT.label) : 0;
  const mark = card.mark ? ruler.width(card.mark, FONT.title) - 6 : 0;
  // Beside a short title the count leaves the second line to the caption, and the card is narrower.
  const [below, above] = [Math.max(title + segment, count + Math.max(caption + 9, 28)), Math.max(title + 9 + count, caption + segment)];
  const isCountAbove = caption > 0 && above < below;
  const wanted = Math.max(mark, isCountAbove ? above : below) + 2 * PADDING;
  const width = Math.min(Math.max(wanted, style.narrowest), (style.widest ?? WIDEST_CARD) + beside / 2);
  const lines = ruler.wrap(branchOf(card), style.label, FONT.label, style.lines);
  const label = Math.max(0, ...lines.map((line) => ruler.width(line, FONT.label) + 10));
  const open = card.children.length > 0 && isOpen(card);
  const fold = card.leaves && !open ? ruler.width(foldLabel(card), FONT.count) + 14 : 0;
  const breadth = style.down ? Math.max(width, label, fold) : Math.max(style.height, lines.length * LINE + 3);
  const depth = parent ? parent.depth + 1 : 0;
  const height = style.height;
  return { card, parent, depth, open, width, height, breadth, lines, label, fold, isCountAbove, children: [] };
}

/** Each depth's place along the tree: a curve, a straight `lead` for the labels, then the cards. */
function levelsOf(boxes, style) {
  const levels = [];
  for (const box of boxes) {
    const level = (levels[box.depth] ??= { size: 0, lead: 0, fold: 0 });
    level.size = Math.max(level.size, style.down ? box.height : box.width);
    level.lead = Math.max(level.lead, style.down ? box.lines.length * LINE + 12 : box.label + 8);
    level.fold = Math.max(level.fold, style.down ? 0 : box.fold);
  }
  levels.forEach((level, depth) => {
    const above = levels[depth - 1];
    const curve = above && Math.max(style.curve, above.fold + 4);
    level.start = above ? above.start + above.size + curve + level.lead : 0;
  });
  return levels;
}

/** Pushes neighbouring subtrees as close as their outlines allow, with each parent centred. */
function pack(boxes, style) {
  for (const box of boxes.toReversed()) {
    const outline = [];
    for (const child of box.children) {
      child.offset = outline.length ? -Infinity : 0;
      for (let d = 0; d < Math.min(outline.length, child.outline.length); d++) {
        const gap = style.gap * (d ? 1.5 : 1);
        child.offset = Math.max(child.offset, outline[d][1] + gap - child.outline[d][0]);
      }
      child.outline.forEach(([low, high], d) => {
        outline[d] = [outline[d]?.[0] ?? low + child.offset, high + child.offset];
      });
      child.outline = null;
    }
    const middle = box.open ? box.children.at(-1).offset / 2 : 0;
    for (const child of box.children) child.offset -= middle;
    box.outline = outline.map(([low, high]) => [low - middle, high - middle]);
    box.outline.unshift([-box.breadth / 2, box.breadth / 2]);
    // A fold's label hangs into the next level, where the neighbours' branches must pass it by.
    if (box.fold && !style.down) box.outline.push([-box.breadth / 4, box.breadth / 4]);
  }
}
