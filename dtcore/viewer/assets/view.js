// A document that holds only the viewer: a notebook's frame, or a saved file.

import { THEMES, element, themeOf } from "../../charts/assets/plot.js";
import { aside, folded } from "./panel.js";
import { showViewer } from "./viewer.js";

export async function unpacked(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** In a notebook the theme is told by the colour of the text around the frame. */
function followTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => {
    const theme = frameElement ? themeOf(frameElement) : THEMES[system.matches ? "dark" : "light"];
    const colorScheme = theme === THEMES.dark ? "dark" : "light";
    Object.assign(document.documentElement.style, { color: theme.ink, background: theme.page, colorScheme });
  };
  setInterval(follow, 500); // no event tells of a change of theme in every kind of notebook
  follow();
}

export async function showView(content) {
  followTheme();
  const { results, remarks, rules, trees } = await content;
  const { body } = document;
  const host = element("div", "");
  const show = (k) => {
    host.viewer?.destroy();
    host.viewer = showViewer(host, trees[k], frameElement ? 540 : null);
  };
  const head = element("div", "dt-results", ...results.map(([value, name, baseline]) =>
    element("span", "", element("b", "", value), ` ${name} `, element("small", "", baseline ?? "")),
  ));
  if (trees.length > 1) {
    const chooser = element("select", "dt-choice", ...trees.map((_, k) => new Option(`Tree ${k + 1}`, k)));
    head.append(Object.assign(chooser, { ariaLabel: "Tree", onchange: () => show(chooser.value) }));
  }
  body.append(head, host, ...aside(remarks.join(" ")));
  if (rules.length) {
    const list = element("div", "dt-rules", ...rules.map((rule) => element("p", "dt-formula", rule)));
    body.append(Object.assign(folded("The rules", [list]), { open: !trees.length }));
  }
  if (trees.length) show(0);
  const fit = () => body.offsetHeight && (/** @type {HTMLElement} */ (frameElement).style.height = `${body.offsetHeight + 1}px`);
  if (frameElement) new ResizeObserver(() => requestAnimationFrame(fit)).observe(body);
}
