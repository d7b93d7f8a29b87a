// An ordinary figure, and what it shares with the viewer: the themes, and the way to a picture.

// plot.css gives text of this colour the page's own, so that it follows the theme.
const PAGE_INK = "rgb(1, 2, 3)";
const HOVER = { bgcolor: "#2b3445", bordercolor: "#2b3445", font: { color: "#fff" } };
const FIGURE_CONFIG = { displayModeBar: false, showSendToCloud: false }; // that button would upload the chart
export const THEMES = {
  light: { page: "#ffffff", card: "#ffffff", line: "#c5cdda", ink: "#1d2636", soft: "#566176" },
  dark: { page: "#11151d", card: "#1d2430", line: "#465267", ink: "#e6eaf2", soft: "#a6b0c2" },
};
export const PICTURE = { font: "Arial, Helvetica, sans-serif", narrowest: 720, titleSize: 17, titleRoom: 44 };
const SWATCH = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** Light text means a dark theme. It is painted, since a colour may be written in many ways. */
export function themeOf(part) {
  SWATCH.reset();
  SWATCH.fillStyle = getComputedStyle(part).color;
  SWATCH.fillRect(0, 0, 1, 1);
  return SWATCH.getImageData(0, 0, 1, 1).data[1] > 128 ? THEMES.dark : THEMES.light;
}

export function escapeText(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

export function element(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

export function sharpness(width, height) {
  return width * height < 8e6 ? 2 : 1;
}

export function fileName(title) {
  return (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["chart"]).join("-").slice(0, 60);
}

export function saveButtons(save) {
  return ["PNG", "SVG"].map((kind) => {
    const name = `Download as ${kind}`;
    const own = { type: "button", title: name, ariaLabel: name, onclick: () => save(kind.toLowerCase()) };
    return Object.assign(element("button", "", kind), own);
  });
}

/** Downloads the figure under a title, on a ground of its own and as wide as the title needs. */
function downloadPicture({ data, layout }, title, theme, format) {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = `600 ${PICTURE.titleSize}px ${PICTURE.font}`;
  const spare = Math.max(Math.ceil(pen.measureText(title).width) + 48 - layout.width, 0);
  const [width, height] = [layout.width + spare, layout.height + PICTURE.titleRoom];
  const { margin } = layout;
  const heading = { text: escapeText(title), font: { size: PICTURE.titleSize, weight: 600 } };
  const titled = {
    ...layout, width, height,
    margin: { ...margin, t: margin.t + PICTURE.titleRoom, r: margin.r + spare },
    title: { ...heading, x: 24 / width, xanchor: "left", y: 1 - 18 / height, yanchor: "top" },
    font: { ...layout.font, family: PICTURE.font, color: theme.ink },
    paper_bgcolor: theme.page,
  };
  const [scale, filename] = [format === "png" ? sharpness(width, height) : 1, fileName(title)];
  Plotly.downloadImage({ data, layout: titled }, { format, width, height, scale, filename });
}

/** Draws a figure's JSON as wide as its host, once `loading` ends. Gives a function that stops it. */
export function showFigure(host, { figure, title }, onPoint = null, loading = null) {
  const { data, layout } = JSON.parse(figure);
  layout.font = { ...layout.font, family: getComputedStyle(host).fontFamily, color: PAGE_INK };
  layout.hoverlabel = HOVER;
  if (!host.querySelector(".dt-figure")) {
    host.append(element("div", "dt-framed", element("div", "dt-figure"), element("div", "dt-save")));
  }
  const plot = Object.assign(host.querySelector(".dt-figure"), { ariaBusy: "true" });
  plot.style.height = `${layout.height}px`;

  const save = (format) => {
    const { data, layout } = JSON.parse(figure);
    const isLegendOnTop = plot.querySelector(".legend") && layout.legend.y > 1;
    Object.assign(layout, {
      width: Math.max(plot.clientWidth, PICTURE.narrowest),
      height: layout.height + 80,
      margin: { l: 24, r: 24, t: isLegendOnTop ? 44 : 8, b: 24 },
    });
    downloadPicture({ data, layout }, title, themeOf(plot), format);
  };
  host.querySelector(".dt-save").replaceChildren(...saveButtons(save));

  let isCurrent = true;
  const fit = () => plot.layout && plot.clientWidth && plot.clientWidth !== layout.width && draw();
  const watcher = new ResizeObserver(() => requestAnimationFrame(fit));
  async function draw() {
    if (!isCurrent) return;
    layout.width = plot.clientWidth || 400;
    await Plotly.react(plot, data, { ...layout }, FIGURE_CONFIG);
    plot.removeAllListeners("plotly_click");
    if (onPoint) plot.on("plotly_click", ({ points }) => onPoint(points[0].customdata));
    plot.ariaBusy = "false";
  }
  // The text beside the figure is painted first.
  Promise.resolve(loading).then(() => requestAnimationFrame(() => setTimeout(draw)));
  watcher.observe(plot);
  return () => {
    isCurrent = false;
    watcher.disconnect();
  };
}
