// Which cards are open, and the way of drawing that shows most of the tree at reading size.

import { STYLES, layOut } from "./layout.js";

export const READING_SCALE = 0.86;
export const SQUEEZED_SCALE = 0.8;
export const WHOLE_SCALE = 0.5; // the least at which a tree opens, rather than be cut off
export const LARGEST_FIT = 1.15;
export const MARGIN = 14;
const MOST_CARDS_AT_FIRST = 45;
export const MOST_CARDS_IN_SIGHT = 1500;

/** Gives each card its `children` and the card `above` it, and returns the cards by key. */
export function linkCards(cards) {
  const byKey = new Map();
  for (const card of cards) {
    card.children = [];
    card.above = byKey.get(card.parent);
    card.above?.children.push(card);
    byKey.set(card.key, card);
  }
  return byKey;
}

export function pathTo(card) {
  const path = [];
  for (let step = card; step; step = step.above) path.push(step);
  return path.reverse();
}

export function scaleToFit({ bounds }, size) {
  const across = (size.width - 2 * MARGIN) / (bounds.right - bounds.left);
  return Math.min(across, (size.height - 2 * MARGIN) / (bounds.bottom - bounds.top));
}

/** Where a rare class is sought, a card weighs as much as its rows of that class. */
function weightOf(card) {
  return card.found ?? card.weight;
}

/** Opens the cards in `needed`, and then the heaviest ones for as long as the tree fits. */
function openToFit(root, needed, style, size, ruler) {
  const open = new Set([root.key, ...needed]);
  const arrange = () => layOut(root, (card) => open.has(card.key), style, ruler);
  let layout = arrange();
  let heaviestLeftShut = 0;
  const tried = new Set(open);
  while (layout.boxes.length < MOST_CARDS_AT_FIRST) {
    const closed = layout.boxes.filter(({ card }) => card.children.length && !tried.has(card.key));
    if (!closed.length) break;
    const { card } = closed.reduce((a, b) => (weightOf(b.card) > weightOf(a.card) ? b : a));
    if (weightOf(card) < heaviestLeftShut / 4) break; // twigs would draw the eye from what matters
    tried.add(card.key);
    open.add(card.key);
    const wider = arrange();
    if (scaleToFit(wider, size) >= READING_SCALE) {
      layout = wider;
    } else {
      open.delete(card.key);
      heaviestLeftShut = Math.max(heaviestLeftShut, weightOf(card));
    }
  }
  return { open, layout, scale: Math.min(scaleToFit(layout, size), READING_SCALE) };
}

/** The style with longer branches and wider gaps, as far as there is room to spare. */
export function loosened(layout, size) {
  const { style, bounds, boxes } = layout;
  const scale = Math.min(Math.max(scaleToFit(layout, size), READING_SCALE), LARGEST_FIT);
  const wide = (size.width - 4 * MARGIN) / scale - (bounds.right - bounds.left);
  const tall = (size.height - 4 * MARGIN) / scale - (bounds.bottom - bounds.top);
  const each = (spare, parts, most) => Math.min(Math.max(spare / (parts || 1), 0), most);
  const ends = boxes.filter((box) => !box.open).length;
  return {
    ...style,
    curve: style.curve + each(style.down ? tall : wide, boxes.at(-1).depth, style.down ? 36 : 90),
    gap: style.gap + each(style.down ? wide : tall, 1.5 * ends, 18),
  };
}

/** The first sight of a tree. Top-down is preferred, unless sideways shows clearly more. */
export function firstSight(root, needed, size, ruler, chosenStyle) {
  const attempt = (style) => openToFit(root, needed, style, size, ruler);
  const sideways = () => {
    const right = attempt(STYLES.right);
    const isWide = right.layout.boxes.some((box) => box.children.length > 10);
    return isWide && right.scale < READING_SCALE ? attempt(STYLES.dense) : right;
  };
  if (chosenStyle) return chosenStyle.down ? attempt(STYLES.down) : sideways();
  const [down, right] = [attempt(STYLES.down), sideways()];
  if (down.scale !== right.scale) return down.scale > right.scale ? down : right;
  const isWhole = ({ layout }) => layout.boxes.every((box) => box.open || !box.card.leaves);
  if (isWhole(right) && !isWhole(down)) return right;
  return right.layout.boxes.length > 1.3 * down.layout.boxes.length ? right : down;
}

/** The first of these layouts that fits at reading size, or else the nearest to it. */
export function mostReadable(layouts, size) {
  const merit = (layout) => scaleToFit(layout, size) / layout.style.leastScale;
  const readable = layouts.find((layout) => scaleToFit(layout, size) >= READING_SCALE);
  return readable ?? layouts.reduce((a, b) => (merit(b) > merit(a) ? b : a));
}

/** In a changed tree: opens the selected card if it is new, and other new ones while all `fits`. */
export function openNewCards(root, folds, selected, fits) {
  const inSight = [root];
  for (const card of inSight) {
    if (card.leaves && !folds.has(card.key)) {
      const isWanted = card === selected || card === root;
      folds.set(card.key, card.children.length > 0 && !card.ghost);
      if (!isWanted && (inSight.length > MOST_CARDS_AT_FIRST || !fits())) folds.set(card.key, false);
    }
    if (folds.get(card.key)) inSight.push(...card.children);
  }
}
