// Joins a TreeChart to Streamlit, which calls the default export again whenever its data changes.

/** Kept on the window, so that folds and zoom are still there after a visit to another page. */
function linkOf(name) {
  window.dtLinks ??= new Map();
  if (!window.dtLinks.has(name)) window.dtLinks.set(name, { memory: {}, click: null });
  return window.dtLinks.get(name);
}

function connect(link, host) {
  const onSelect = (id) => {
    link.click = { id, tree: link.data.tree, serial: `${Date.now()} ${Math.random()}` };
    link.send("click", link.click);
    host.dataset.card = `${link.data.tree} ${id}`;
  };
  const onNeed = (keys) => {
    if (String(keys) !== link.needed) link.send("opened", keys);
    link.needed = String(keys);
  };
  const onStep = () => link.trigger("step", true);
  link.chart?.destroy();
  link.click = link.needed = null;
  link.chart = new TreeChart(host, { onSelect, onNeed, onStep }, link.memory);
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
  const fonts = ["400", "600"].map((weight) => document.fonts.load(`${weight} 13px "Source Sans"`));
  Promise.all([loadPlotly(data.plotly), ...fonts]).then(() => {
    if (!parentElement.isConnected) return;
    if (!parentElement.contains(link.chart?.frame.root ?? null)) {
      if (!data.height) fillWindow(parentElement);
      connect(link, parentElement);
    }
    if (data.scene !== link.data?.scene) link.scene = JSON.parse(data.scene);
    Object.assign(link, { data, send: setStateValue, trigger: setTriggerValue });
    // An answer to an earlier click must not take the selection back from a later one.
    if (link.click?.serial === data.answered || link.click?.tree !== data.tree) link.click = null;
    const selected = link.click ? null : data.selected;
    if (!link.click) parentElement.dataset.card = `${data.tree} ${selected}`;
    link.chart.show({ ...data, scene: link.scene, selected });
  });
}
