// Fills the panel's top for a clicked card at once, until the server's own answer replaces it.

export default function ({ data, parentElement }) {
  const explorer = parentElement.closest(".st-key-explorer");
  const panel = explorer?.querySelector(".st-key-panel");
  if (!panel) return;

  function keepUp() {
    const card = explorer.querySelector("[data-card]")?.dataset.card;
    for (const part of panel.querySelectorAll(".dt-part")) {
      const own = part.standsInFor ?? part;
      const isBehind = Boolean(card) && own.dataset.of !== card;
      own.classList.toggle("dt-behind", isBehind);
      if (part.dataset.of === card) continue;
      const html = isBehind && data[card]?.[own.dataset.part];
      const shown = html ? standIn(html, own) : own;
      if (shown !== part) part.replaceWith(shown);
    }
    panel.toggleAttribute("data-is-waiting", Boolean(panel.querySelector(".dt-ahead, .dt-behind")));
  }

  // Streamlit calls this again whenever the data changes, and cleans up only after the last call.
  window.dtAhead?.disconnect();
  const watcher = (window.dtAhead = new MutationObserver(keepUp));
  watcher.observe(explorer, { subtree: true, attributeFilter: ["data-card"] });
  watcher.observe(panel, { subtree: true, childList: true });
  keepUp();
  return () => watcher.disconnect();
}

function standIn(html, own) {
  const part = Object.assign(document.createElement("div"), { innerHTML: html }).firstChild;
  part.classList.add("dt-ahead");
  return Object.assign(part, { standsInFor: own });
}
