// Draws an ordinary figure. Streamlit calls this again whenever the figure changes.

// page.css gives text of this colour the page's own, so that it follows the theme.
const PAGE_INK = "rgb(1, 2, 3)";
const HOVER = { bgcolor: "#2b3445", bordercolor: "#2b3445", font: { color: "#fff" } };

export default function ({ data, parentElement, setTriggerValue }) {
  const { data: traces, layout } = JSON.parse(data.figure);
  layout.font = { ...layout.font, family: getComputedStyle(parentElement).fontFamily, color: PAGE_INK };
  layout.hoverlabel = HOVER;
  const plot = parentElement.querySelector(".dt-figure") ?? document.createElement("div");
  Object.assign(plot, { className: "dt-figure", ariaBusy: "true" });
  plot.style.height = `${layout.height}px`;
  parentElement.append(plot);

  let isCurrent = true;
  const fit = () => plot.layout && plot.clientWidth && plot.clientWidth !== layout.width && draw();
  const watcher = new ResizeObserver(() => requestAnimationFrame(fit));
  async function draw() {
    if (!isCurrent) return;
    layout.width = plot.clientWidth || 400;
    await Plotly.react(plot, traces, { ...layout }, data.config);
    plot.removeAllListeners("plotly_click");
    if (data.isClickable) plot.on("plotly_click", ({ points }) => setTriggerValue("point", points[0].customdata));
    plot.ariaBusy = "false";
  }
  // The text beside the figure is painted first.
  loadPlotly(data.plotly).then(() => requestAnimationFrame(() => setTimeout(draw)));
  watcher.observe(plot);
  return () => {
    isCurrent = false;
    watcher.disconnect();
  };
}
