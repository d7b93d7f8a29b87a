// What a chart and its panel share. It is kept on the window, so that folds, zoom and sheets are
// still there after a visit to another page.

export function linkOf(name) {
  window.dtLinks ??= new Map();
  if (!window.dtLinks.has(name)) window.dtLinks.set(name, { memory: {}, panelClass: Promise.withResolvers() });
  return window.dtLinks.get(name);
}

export function serial() {
  return `${Date.now()} ${Math.random()}`;
}

/** Streamlit is slow to take a message, so what the user did is shown first. */
export function afterPaint(act) {
  requestAnimationFrame(() => setTimeout(act));
}
