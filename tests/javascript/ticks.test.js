import assert from "node:assert/strict";
import test from "node:test";

import { ticksOf } from "../../dtcore/viewer/assets/ticks.js";

const texts = (...given) => ticksOf(...given).map(([, text]) => text);
const seconds = (date) => Date.parse(date) / 1e3;

test("numbers fall on round places, with no rounding noise", () => {
  assert.deepEqual(texts("number", [-0.15, 0.34], 5), ["−0.1", "0", "0.1", "0.2", "0.3"]);
  assert.deepEqual(texts("number", [0, 100_000], 2), ["0", "50K", "100K"]);
});

test("a long span of dates goes by months or years", () => {
  assert.deepEqual(texts("date", [seconds("2020-11-15"), seconds("2021-02-10")], 5), ["2020-12", "2021-01", "2021-02"]);
  assert.deepEqual(texts("date", [seconds("2019-06-01"), seconds("2022-06-01")], 4), ["2020", "2021", "2022"]);
});

test("durations go on past a day", () => {
  assert.deepEqual(texts("time", [0, 36 * 3600], 3), ["0:00", "12:00", "24:00", "36:00"]);
});
