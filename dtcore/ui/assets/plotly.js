// Loads plotly.js once for all the charts on the page. It takes a second, so it must not be twice.

export function loadPlotly(src) {
  window.dtPlotly ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
  return window.dtPlotly;
}
