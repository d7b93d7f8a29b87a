// Two ways to put a Sketch on the screen. Plotly paints the tree wherever it is loaded. Plain SVG
// serves until then, in notebooks, where each output would carry megabytes of plotly.js, and for
// the panel's plots and pictures.

import { PICTURE, escapeText, fileName, sharpness } from "../../charts/assets/plot.js";
import { CLICK_SLOP } from "./input.js";
import { Ruler } from "./layout.js";

const PLOT_CONFIG = {
  displayModeBar: false, showSendToCloud: false, doubleClick: false, scrollZoom: false,
  showTips: false, showAxisDragHandles: false,
};
const PRINT_DPI = 300;
const LONGEST_SIDE = 16_000; // px, that every browser can paint
// A PNG's pHYs chunk for that resolution, with its checksum. It follows the signature and header.
const PRINT_CHUNK = [0, 0, 0, 9, 112, 72, 89, 115, 0, 0, 46, 35, 0, 0, 46, 35, 1, 120, 165, 63, 118];
const PNG_HEADER = 33;
const ANCHORS = { "middle left": "end", "middle center": "middle", "middle right": "start" };
const NOT_IN_XML = /[\0-\b\v\f\x0e-\x1f\ufffe\uffff]/g;

/** `onPan(x, y)` is given the top left corner at the end of a drag. */
export function paint(plot, figure, onPan) {
  if (!window.Plotly) return paintPlain(plot, figure, onPan);
  const isFirst = !plot.on;
  if (isFirst) Object.assign(plot, { textContent: "", onpointerdown: null });
  const data = figure.data.map((trace) => ({ ...trace, text: trace.text?.map(escapeText) }));
  Plotly.react(plot, data, figure.layout, PLOT_CONFIG);
  if (isFirst) plot.on("plotly_relayout", () => onPan(plot.layout.xaxis.range[0], plot.layout.yaxis.range[1]));
}

function paintPlain(plot, figure, onPan) {
  const { width, height, xaxis, yaxis } = figure.layout;
  const svg = svgOf(figure);
  plot.replaceChildren(svg);
  plot.onpointerdown = (down) => {
    if (down.button) return;
    plot.setPointerCapture(down.pointerId);
    let shift = null;
    plot.onpointermove = ({ clientX, clientY }) => {
      const moved = [down.clientX - clientX, down.clientY - clientY];
      if (!shift && Math.hypot(...moved) <= CLICK_SLOP) return;
      shift = moved;
      svg.setAttribute("viewBox", [...shift, width, height].join(" "));
    };
    plot.onlostpointercapture = () => {
      plot.onpointermove = null;
      const unit = (xaxis.range[1] - xaxis.range[0]) / width;
      if (shift) onPan(xaxis.range[0] + shift[0] * unit, yaxis.range[1] + shift[1] * unit);
    };
  };
}

function shape(tag, attributes, ...content) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) made.setAttribute(name, attributes[name]);
  made.append(...content);
  return made;
}

/** In Plotly's order: filled shapes, then rectangles, then lines and words. */
export function svgOf({ data, layout }) {
  const { width, height, xaxis, yaxis, font } = layout;
  const scale = width / (xaxis.range[1] - xaxis.range[0]);
  const length = (amount) => Math.round(amount * scale * 100) / 100;
  const across = (x) => length(x - xaxis.range[0]);
  const down = (y) => length(y - yaxis.range[1]);
  const outline = ({ x, y }) =>
    x.map((at, k) => (at === null ? "" : `${(x[k - 1] ?? null) === null ? "M" : "L"}${across(at)} ${down(y[k])}`)).join("");
  const rectangles = ({ base, x, y, width, marker }) =>
    x.map((wide, k) => shape("rect", {
      x: across(base[k]), y: down(y[k] - width[k] / 2), width: Math.max(length(wide), 0), height: length(width[k]),
      rx: Math.max(Math.min(marker.cornerradius, length(wide) / 2, length(width[k]) / 2), 0), fill: marker.color[k],
      ...(marker.line.width[k] && { stroke: marker.line.color[k], "stroke-width": marker.line.width[k] }),
    }));
  const words = ({ x, y, text, textposition, textfont }) =>
    text.map((said, k) => shape("text", {
      x: across(x[k]), y: down(y[k]), dy: "0.35em", "text-anchor": ANCHORS[textposition[k]],
      "font-size": textfont.size, "font-weight": textfont.weight, fill: textfont.color[k],
    }, said));
  const shapes = (trace) => {
    if (trace.fill) return [shape("path", { d: outline(trace), fill: trace.fillcolor })];
    if (trace.type === "bar") return rectangles(trace);
    if (trace.text) return words(trace);
    const { color, width, dash } = trace.line;
    return [shape("path", { d: outline(trace), fill: "none", stroke: color, "stroke-width": width, "stroke-dasharray": dash })];
  };
  const rank = (trace) => (trace.fill ? trace.zorder : trace.type === "bar" ? 0 : 1);
  const groups = data.toSorted((a, b) => rank(a) - rank(b)).map((trace) => shape("g", { "data-name": trace.name }, ...shapes(trace)));
  const svg = shape("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": font.family }, ...groups);
  svg.style.whiteSpace = "pre";
  return svg;
}

/** Downloads the figure under any title, on a ground of its own. `printed` is a width in mm. */
export async function downloadSketch(figure, title, theme, format, printed = 0) {
  const wide = new Ruler(PICTURE.font).width(title, PICTURE.titleSize, 600) + 48;
  const room = title ? PICTURE.titleRoom : 0;
  const [width, height] = [Math.ceil(Math.max(figure.layout.width, wide)), figure.layout.height + room];
  const drawn = svgOf(figure);
  drawn.setAttribute("y", room);
  const size = printed ? { width: `${printed}mm`, height: `${((printed * height) / width).toFixed(2)}mm` } : { width, height };
  const picture = shape(
    "svg",
    { ...size, viewBox: `0 0 ${width} ${height}`, color: theme.ink, "font-family": PICTURE.font },
    shape("rect", { width, height, fill: theme.page }),
    shape("text", { x: 24, y: 32, fill: theme.ink, "font-size": PICTURE.titleSize, "font-weight": 600 }, title),
    drawn,
  );
  const text = new XMLSerializer().serializeToString(picture).replace(NOT_IN_XML, " ");
  let file = new Blob([text], { type: "image/svg+xml" });
  if (format === "png") {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
    await image.decode();
    const wanted = printed ? (printed * PRINT_DPI) / 25.4 / width : sharpness(width, height);
    const scale = Math.min(wanted, LONGEST_SIDE / height);
    const canvas = new OffscreenCanvas(Math.round(width * scale), Math.round(height * scale));
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    file = await canvas.convertToBlob();
    if (printed) file = new Blob([file.slice(0, PNG_HEADER), Uint8Array.from(PRINT_CHUNK), file.slice(PNG_HEADER)], file);
  }
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: `${fileName(title)}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
