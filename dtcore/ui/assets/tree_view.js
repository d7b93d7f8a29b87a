// Joins a TreeChart to Streamlit, which calls the default export again whenever its data changes.

import { TreeChart } from "../../viewer/assets/chart.js";
import { NodePanel } from "../../viewer/assets/panel.js";
import { afterPaint, linkOf, serial } from "./link.js";
import { loadPlotly } from "./plotly.js";

function connect(link, host) {
  const onSelect = (id) => {
    const click = (link.click = { id, tree: link.data.tree, serial: serial() });
    link.selected = id;
    link.onChange?.();
    afterPaint(() => link.send("click", click));
  };
  const onNeed = (keys) => {
    if (String(keys) !== link.needed) afterPaint(() => link.send("opened", keys));
    link.needed = String(keys);
  };
  const onStep = () => link.trigger("step", true);
  const onDrawn = () => {
    link.onChange?.();
    // The first tree does not wait for plotly.js, which takes over once it is read.
    if (!window.Plotly) afterPaint(() => loadPlotly(link.data.plotly).then(() => link.chart.draw()));
  };
  link.chart?.destroy();
  link.click = link.needed = null;
  link.chart = new TreeChart(host, { onSelect, onNeed, onStep, onDrawn }, link.memory);
}

/** Tells the stylesheet how much of the window the lines above the chart take up. */
function fillWindow(host) {
  const page = host.closest("[data-testid=stMainBlockContainer]");
  const measure = () => {
    if (!host.isConnected) return;
    const above = host.getBoundingClientRect().top - page.getBoundingClientRect().top;
    page.style.setProperty("--dt-above", `${Math.round(above)}px`);
  };
  window.dtFiller?.disconnect();
  window.dtFiller = new ResizeObserver(() => requestAnimationFrame(measure));
  window.dtFiller.observe(page);
  measure();
}

export default function ({ data, parentElement, setStateValue, setTriggerValue }) {
  const link = linkOf(data.name);
  link.panelClass.resolve(NodePanel); // so that only this element carries the viewer's script
  const fonts = ["400", "600"].map((weight) => document.fonts.load(`${weight} 13px "Source Sans"`));
  Promise.all(fonts).then(() => {
    if (!parentElement.isConnected) return;
    if (!parentElement.contains(link.chart?.frame.root ?? null)) {
      if (!data.height) fillWindow(parentElement);
      connect(link, parentElement);
    }
    if (data.scene !== link.data?.scene) link.scene = JSON.parse(data.scene);
    Object.assign(link, { data, send: setStateValue, trigger: setTriggerValue });
    // An answer to an earlier click must not take the selection back from a later one.
    if (link.click?.serial === data.answered || link.click?.tree !== data.tree) link.click = null;
    link.selected = link.click?.id ?? data.selected;
    link.chart.show({ ...data, scene: link.scene, selected: link.click ? null : data.selected });
    link.onChange?.();
  });
}
