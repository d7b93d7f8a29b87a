import assert from "node:assert/strict";
import test from "node:test";

import { READING_SCALE, firstSight, openNewCards, pathTo, scaleToFit } from "../../dtcore/viewer/assets/folds.js";
import { randomTree, ruler } from "./trees.js";

const SIZE = { width: 900, height: 520 };

test("a tree opens as far as it can be read", () => {
  for (let seed = 1; seed <= 20; seed++) {
    const [root] = randomTree(seed, 6, 3);
    const { layout } = firstSight(root, [], SIZE, ruler);
    assert.ok(layout.boxes[0].open);
    assert.ok(scaleToFit(layout, SIZE) >= READING_SCALE);
  }
});

test("a small tree opens whole, and a selected card is in sight however deep", () => {
  const small = randomTree(5, 2, 2);
  assert.equal(firstSight(small[0], [], SIZE, ruler).layout.boxes.length, small.length);
  const large = randomTree(7, 7);
  const needed = pathTo(large.at(-1)).map((card) => card.key);
  assert.ok(firstSight(large[0], needed, SIZE, ruler).layout.byKey.has(large.at(-1).key));
});

test("in a changed tree the user's folds stay, and without room only the selected card opens", () => {
  const inner = (root) => root.children.filter((card) => card.leaves);
  const root = [1, 2, 3, 4, 5].map((seed) => randomTree(seed * 7919, 3, 9)[0]).find((own) => inner(own).length > 2);
  const [kept, selected, other] = inner(root);
  const folds = new Map([[kept.key, false]]);
  openNewCards(root, folds, selected, () => false);
  assert.deepEqual([root, kept, selected, other].map((card) => folds.get(card.key)), [true, false, true, false]);
});
