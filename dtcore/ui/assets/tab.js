// Keeps a visitor's token and state in the tab's own storage, and gives them to the server.

const KEPT = "dtcore.visit";
const BROWSER = "dtcore.browser";

/** A browser may refuse storage. The tab then remembers only until it is reloaded. */
function attempt(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

function hello() {
  const kept = window.dtKept?.kept ?? attempt(() => JSON.parse(sessionStorage.getItem(KEPT)));
  const id = String(crypto.getRandomValues(new Uint32Array(4)));
  const browser = attempt(() => (localStorage[BROWSER] ??= id)) ?? id;
  return { token: "", state: "", ...kept, browser };
}

export default function ({ data, setTriggerValue }) {
  if (data.kept) {
    if (data.at < window.dtKept?.at) return;
    window.dtKept = data;
    attempt(() => sessionStorage.setItem(KEPT, JSON.stringify(data.kept)));
    return;
  }
  const isFirst = !window.dtGreet;
  window.dtGreet = () => setTriggerValue("hello", hello());
  if (data.asking && data.asking !== window.dtAsked) window.dtGreet();
  window.dtAsked = data.asking;
  if (!isFirst) return;
  // Streamlit reconnects in silence, and would go on showing a page that the server has forgotten.
  addEventListener("message", ({ source, data }) => {
    if (source === window && data?.type === "WEBSOCKET_CONNECTED") setTimeout(window.dtGreet);
  });
}
