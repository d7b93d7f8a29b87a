// A node's panel, from a sheet of sheets.py. Users' text enters the page only as text nodes.

import { element } from "../../charts/assets/plot.js";
import { swatch } from "./frame.js";
import { Ruler } from "./layout.js";
import { plotElement } from "./plots.js";

const RANKED_AT_FIRST = 6;
const LONG_PREMISE = 120; // characters

/**
 * `hooks` may have onTab(position) for the tabs after Why, whose content is the host's to show, and
 * onNeed(feature) to ask for a column's working that the sheet lacks.
 */
export class NodePanel {
  sheet; ruler;

  constructor(host, hooks = {}) {
    this.hooks = hooks;
    this.top = element("div", "dt-top");
    this.tabs = Object.assign(element("div", "dt-tabs"), { role: "tablist", hidden: true });
    this.why = element("div", "dt-why");
    this.working = element("div", "dt-working");
    this.root = element("div", "dt-panel", this.top, this.tabs, this.why);
    host.append(this.root);
    this.watcher = new ResizeObserver(() => this.root.clientWidth !== this.width && requestAnimationFrame(() => this.resized()));
    this.watcher.observe(this.root);
  }

  /** The same sheet again may have gained a working. */
  show(sheet) {
    if (sheet === this.sheet) return this.showWorking();
    Object.assign(this, { sheet, column: sheet.column, shownWorking: undefined });
    const { isLeaf, summary, remarks, ranking, history, spread } = sheet;
    this.top.replaceChildren(ruleOf(sheet), countsOf(sheet), ...aside(sheet.blanks), ...aside(sheet.note));
    const title = (tag, text) => element(tag, "dt-title", text);
    const hasPast = isLeaf && history.length > 0;
    this.why.replaceChildren(
      ...(summary ? [title("h5", isLeaf ? "Why it stopped" : "Why this split"), element("p", "dt-lead", summary)] : []),
      ...remarks.flatMap(aside),
      ...(hasPast ? [sectionsOf(history)] : []),
      ...(hasPast && ranking ? [title("h6", "The columns, when it was grown")] : []),
      ...(ranking ? [rankingOf(ranking)] : []),
      ...(spread ? [plotElement(spread)] : []),
      ...((this.column ?? null) === null ? [] : [this.chooser(), this.working]),
      ...(isLeaf ? [] : history.map((part) => folded(part.title, [sectionsOf([part])]))),
    );
    this.showWorking();
    this.drawPlots();
  }

  showTabs(titles, open) {
    if (this.tabs.textContent !== titles.join("")) {
      const onkeydown = ({ key, target }) => {
        const next = { ArrowLeft: target.previousSibling, ArrowRight: target.nextSibling }[key];
        next?.focus();
        next?.click();
      };
      const tab = (title, k) => ({ type: "button", role: "tab", onclick: () => this.hooks.onTab(k), onkeydown });
      this.tabs.replaceChildren(...titles.map((title, k) => Object.assign(element("button", "", title), tab(title, k))));
    }
    [...this.tabs.children].forEach((tab, k) => Object.assign(tab, { ariaSelected: k === open, tabIndex: k === open ? 0 : -1 }));
    this.tabs.hidden = !titles.length;
    this.why.hidden = open > 0;
  }

  /** The column whose working is wanted and not there, if one is. */
  get lacking() {
    return (this.column ?? null) === null || this.sheet.workings[this.column] ? null : this.column;
  }

  chooser() {
    const { ranking, workings } = this.sheet;
    const columns = [...ranking.lines, ...ranking.unranked].filter(({ feature }) => this.hooks.onNeed || workings[feature]);
    const options = columns.map(({ name, feature }) => new Option(name, feature, false, feature === this.column));
    const select = Object.assign(element("select", "dt-choice", ...options), { ariaLabel: "Look closer at" });
    select.onchange = () => {
      this.column = Number(select.value);
      this.showWorking();
      if (this.lacking !== null) this.hooks.onNeed(this.column);
    };
    return element("label", "dt-chooser", element("span", "", "Look closer at"), select);
  }

  showWorking() {
    const working = this.sheet.workings?.[this.column];
    this.working.ariaBusy = this.lacking !== null;
    if (!working || this.shownWorking === this.column) return;
    const wasOpen = this.shownWorking !== undefined && this.working.querySelector("details")?.open;
    this.shownWorking = this.column;
    const { plot, shown, steps } = working;
    const calculation = Object.assign(folded("The calculation, step by step", [sectionsOf(steps)]), { open: wasOpen });
    this.working.replaceChildren(...(plot ? [plotElement(plot)] : []), sectionsOf(shown), ...(steps.length ? [calculation] : []));
    this.drawPlots();
  }

  resized() {
    this.width = this.root.clientWidth;
    this.drawPlots();
  }

  drawPlots() {
    if (!this.width) return;
    this.ruler ??= new Ruler(getComputedStyle(this.root).fontFamily);
    for (const plot of this.why.querySelectorAll(".dt-framed")) {
      if (plot.drawnWidth !== this.width) plot.draw((plot.drawnWidth = this.width), this.ruler);
    }
  }

  destroy() {
    this.watcher.disconnect();
    this.root.remove();
  }
}

export function aside(text) {
  return text ? [element("p", "dt-aside", text)] : [];
}

export function folded(title, content, className = "dt-fold") {
  return element("details", className, element("summary", "", title), ...content);
}

/** A name that may be cut short, and is whole under the pointer. */
function named(tag, { name, short = null }, ...before) {
  return Object.assign(element(tag, "", ...before, short ?? name), { title: name });
}

/** A long premise scrolls by itself, so that what follows from it stays in sight. */
function ruleOf({ conditions, target, answer, isLeaf }) {
  const keyword = (word) => [element("i", "", word), " "];
  const premise = conditions.flatMap((term, k) => [...keyword(k ? "AND" : "IF"), element("span", "", term), " "]);
  return element(
    "div",
    "dt-rule",
    ...(conditions.join(" AND ").length > LONG_PREMISE ? [element("div", "dt-premise", ...premise)] : premise),
    ...keyword(conditions.length ? "THEN" : "ALL TRAINING ROWS:"),
    element("span", "", `${target} = `, element("b", "", answer)),
    ...(isLeaf ? [] : [" ", element("small", "", "if the tree stopped here")]),
  );
}

function cells(tag, texts) {
  return texts.map((text) => element(tag, "", text));
}

function countsOf({ sides, classes, totals }) {
  const dot = (colour) => Object.assign(swatch(colour), { className: "dt-dot" });
  return element(
    "table",
    "dt-counts",
    element("tr", "", ...cells("th", ["", ...sides])),
    ...classes.map((line) => element("tr", "", named("th", line, dot(line.colour)), ...cells("td", line.counts))),
    ...totals.map(([name, figures]) => element("tr", "dt-total", named("th", { name }), ...cells("td", figures))),
  );
}

function rankingOf({ measure, lines }) {
  const ranked = lines.map((line) => {
    const bar = element("span", "");
    bar.style.width = `${100 * line.bar}%`;
    const parts = [element("span", "dt-track", bar), element("span", "dt-score", line.score), named("span", { name: line.verdict })];
    return element("div", `dt-rank${line.isWinner ? " dt-winner" : ""}`, named("span", line), ...parts.flatMap((part) => [" ", part]));
  });
  if (ranked.length > RANKED_AT_FIRST + 2) {
    const rest = ranked.splice(RANKED_AT_FIRST);
    ranked.push(folded(`${rest.length} more columns`, rest, "dt-more"));
  }
  const made = element("div", "dt-ranking", element("div", "dt-rank dt-head", ...cells("span", ["Column", measure])), ...ranked);
  made.style.setProperty("--dt-score", `${Math.max(...lines.map(({ score }) => score.length))}ch`);
  return made;
}

function sectionsOf(parts) {
  const tableOf = ([head, ...rows]) => {
    const lines = rows.map(([name, ...rest]) => element("tr", "", element("th", "", name), ...cells("td", rest)));
    return element("div", "dt-scroll", element("table", "dt-table", element("tr", "", ...cells("th", head)), ...lines));
  };
  const section = ({ title, text, table, formulas }) => [
    element("h6", "", title),
    ...aside(text),
    ...(table.length ? [tableOf(table)] : []),
    ...formulas.map((formula) => element("p", "dt-formula", formula)),
  ];
  return element("div", "dt-sheet", ...parts.flatMap(section));
}
