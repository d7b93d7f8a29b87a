// Joins a NodePanel to Streamlit and to its chart. Two elements run this: the panel, which brings
// the selected node's sheet, and the hidden one through which other sheets are asked for and come.

import { afterPaint, linkOf, serial } from "./link.js";

const MOST_AHEAD = 100; // of the unfolded cards
const QUIET = 300; // ms since the last key or press

if (window.dtLastInput === undefined) {
  window.dtLastInput = 0;
  for (const type of ["pointerdown", "pointerup", "keydown"]) addEventListener(type, (event) => (window.dtLastInput = event.timeStamp), true);
}

/** The sheets that have come from one source. A null is one that the server will not send unasked. */
function storeOf(link, source) {
  if (link.store?.source !== source) link.store = { source, sheets: new Map() };
  return link.store;
}

function keep({ sheets }, id, sheet) {
  const known = sheets.get(id);
  if (!known) sheets.set(id, sheet);
  else if (sheet?.workings) Object.assign(known.workings, sheet.workings);
}

/** Shows the chart's selection if its sheet is here. What is still the last node's is faded. */
function update(link) {
  const { panel, data, tab } = link.beside;
  if (!panel.root.isConnected) return;
  const isSameTree = link.data?.tree === data.tree;
  const id = isSameTree ? link.selected : data.selected;
  const sheet = link.store.sheets.get(id);
  panel.show(sheet ?? panel.sheet ?? link.store.sheets.get(data.selected));
  panel.showTabs(data.tabs, tab?.position ?? data.tab);
  panel.root.ariaBusy = !sheet;
  panel.root.toggleAttribute("data-is-waiting", id !== data.selected || Boolean(tab));
  if (isSameTree) askForMore(link);
}

/** A column that was chosen, or else the cards that may be clicked next. */
function lacking({ beside: { panel }, chart, store: { sheets } }) {
  if (panel.lacking !== null) return { column: [panel.sheet.id, panel.lacking] };
  const { selected, layout } = chart;
  const inSight = (layout?.boxes ?? []).slice(0, MOST_AHEAD).map(({ card }) => card);
  const near = [...selected.children, ...(selected.above?.children ?? []), selected.above ?? selected];
  const nodes = [...new Set([...inSight, ...near].map(({ id }) => id))].filter((id) => !sheets.has(id));
  return nodes.length ? { nodes } : null;
}

/**
 * Streamlit sends changes that come together as one request, and reruns only the first one's
 * fragment. So this asks for one thing at a time, and not while the user is at work.
 */
function askForMore(link) {
  const { supply, source } = link.store;
  clearTimeout(link.nextAsk);
  if (!supply?.host.isConnected || supply.asked) return;
  const wanted = link.beside.data.tree === link.data.tree && lacking(link);
  supply.host.toggleAttribute("data-is-asking", Boolean(wanted));
  if (!wanted || link.click || link.beside.tab) return;
  const wait = wanted.nodes ? window.dtLastInput + QUIET - performance.now() : 0;
  if (wait > 0) {
    link.nextAsk = setTimeout(link.onChange, wait);
  } else {
    supply.asked = { ...wanted, source, serial: serial() };
    supply.send("asked", supply.asked);
  }
}

function takeSupply(link, { data, parentElement: host, setStateValue: send }) {
  const store = storeOf(link, data.source);
  for (const [id, sheet] of JSON.parse(data.sheets)) keep(store, id, sheet);
  if (store.supply?.host !== host) store.supply = { host };
  if (store.supply.asked?.serial === data.answered) store.supply.asked = null;
  store.supply.send = send;
  host.toggleAttribute("data-is-asking", Boolean(store.supply.asked));
}

function takePanel(link, { data, parentElement: host, setStateValue: send }, NodePanel) {
  keep(storeOf(link, data.source), data.selected, JSON.parse(data.sheet));
  if (!host.contains(link.beside?.panel.root ?? null)) {
    const onTab = (position) => {
      const tab = (link.beside.tab = { position, serial: serial() });
      update(link);
      afterPaint(() => link.beside.send("tab", tab));
    };
    link.beside?.panel.destroy();
    link.beside = { panel: new NodePanel(host, { onTab, onNeed: () => update(link) }) };
    link.onChange = () => link.store.source === link.beside.data.source && update(link);
  }
  Object.assign(link.beside, { data, send });
  if (link.beside.tab?.serial === data.answered) link.beside.tab = null;
}

export default function (element) {
  const link = linkOf(element.data.chart);
  link.panelClass.promise.then((NodePanel) => {
    if (!element.parentElement.isConnected) return;
    (element.data.sheet ? takePanel : takeSupply)(link, element, NodePanel);
    link.onChange?.();
  });
}
