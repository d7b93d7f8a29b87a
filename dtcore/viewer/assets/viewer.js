// The chart beside its panel, with every sheet at hand. Without a `height` it fills the window.

import { element } from "../../charts/assets/plot.js";
import { TreeChart } from "./chart.js";
import { NodePanel, aside } from "./panel.js";

export function showViewer(host, { scene, sheets, nodes }, height = null) {
  const [left, right] = [element("div", ""), element("aside", "dt-beside")];
  if (height) right.style.setProperty("--dt-height", `${height}px`);
  const [drawn, all] = [Object.keys(sheets).length, nodes].map((n) => n.toLocaleString("en"));
  const part = drawn === all ? "" : `The top ${drawn} of this tree's ${all} nodes are drawn.`;
  host.replaceChildren(element("div", "dt-viewer", left, right), ...aside(part));
  const panel = new NodePanel(right);
  const chart = new TreeChart(left, { onSelect: (id) => panel.show(sheets[id]) });
  chart.show({ scene, height });
  panel.show(sheets[0]);
  return { chart, destroy: () => [chart, panel].forEach((part) => part.destroy()) };
}
