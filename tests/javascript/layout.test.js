import assert from "node:assert/strict";
import test from "node:test";

import { STYLES, layOut } from "../../dtcore/viewer/assets/layout.js";
import { randomTree, ruler } from "./trees.js";

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

for (const [name, style] of Object.entries(STYLES)) {
  test(`${name}: no cards overlap, all are within the bounds, and parents are centred`, () => {
    for (let seed = 1; seed <= 30; seed++) {
      const cards = randomTree(seed);
      const { boxes, bounds } = layOut(cards[0], () => true, style, ruler);
      assert.equal(boxes.length, cards.length);
      boxes.forEach((box, k) => {
        assert.ok(!boxes.slice(0, k).some((other) => overlap(box, other)));
        assert.ok(box.x >= bounds.left - 1e-6 && box.x + box.width <= bounds.right + 1e-6);
        assert.ok(box.y >= bounds.top && box.y + box.height <= bounds.bottom);
        if (box.open) assert.ok(Math.abs(box.children[0].across + box.children.at(-1).across - 2 * box.across) < 1e-6);
      });
    }
  });
}

test("a folded card hides all that is below it", () => {
  const [root] = randomTree(3);
  const { boxes } = layOut(root, (card) => card === root, STYLES.down, ruler);
  assert.deepEqual(boxes.map((box) => box.card), [root, ...root.children]);
});

test("text is cut in the middle, and never wraps after a sign", () => {
  assert.equal(ruler.shorten("abcdefghijklmnopqrstuvwxyz", 65, 10), "abcdefgh…wxyz");
  assert.deepEqual(ruler.wrap("> 100, ≤ 2000", 45, 10, 2), ["> 100,", "≤ 2000"]);
});
