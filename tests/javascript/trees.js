// Cards as the server describes them, and a ruler that needs no browser.

import { linkCards } from "../../dtcore/viewer/assets/folds.js";
import { Ruler } from "../../dtcore/viewer/assets/layout.js";

export const ruler = Object.assign(Object.create(Ruler.prototype), {
  width: (text, size) => [...text].length * size * 0.5,
});

/** The same tree for the same seed. */
export function randomTree(seed, deepest = 4, widest = 4) {
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  const card = (key, parent, weight) => ({
    key, parent, weight, leaves: 0, count: `n = ${Math.round(weight)}`,
    title: "x".repeat(1 + random() * 30), branch: parent ? "some value ".repeat(1 + random() * 3) : "",
  });
  const cards = [card("r", null, 1000)];
  for (const own of cards) {
    if (own.key.length > deepest || (own.parent && random() < 0.3)) continue;
    own.leaves = 2 + Math.floor(random() * (widest - 1));
    for (let k = 0; k < own.leaves; k++) cards.push(card(own.key + k, own.key, own.weight / own.leaves));
  }
  linkCards(cards);
  return cards;
}
