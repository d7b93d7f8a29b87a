// Fills the panel's top for a clicked card at once, until the server's own answer replaces it.

export default function ({ data, parentElement }) {
  const explorer = parentElement.closest(".st-key-explorer");
  const panel = explorer?.querySelector(".st-key-panel");
  if (!panel) return;

  function keepUp() {
    const card = explorer.querySelector("[data-card]")?.dataset.card;
    for (const part of panel.querySelectorAll(".dt-part")) {
      if (part.dataset.of === card) continue;
      const own = part.standsInFor ?? part;
      const html = own.dataset.of !== card && data[card]?.[own.dataset.part];
      const shown = html ? document.createRange().createContextualFragment(html).firstChild : own;
      if (html) Object.assign(shown, { standsInFor: own }).classList.add("dt-ahead");
      if (shown !== part) part.replaceWith(shown);
    }
    panel.toggleAttribute("data-is-ahead", Boolean(panel.querySelector(".dt-ahead")));
  }

  const watcher = new MutationObserver(keepUp);
  watcher.observe(explorer, { subtree: true, attributeFilter: ["data-card"] });
  watcher.observe(panel, { subtree: true, childList: true });
  keepUp();
  return () => watcher.disconnect();
}
