// Swaps in fresh content, which keeps the scroll position and, unlike a reload, survives a server restart.
const SECONDS = 5;

async function refresh() {
  try {
    if (!document.hidden) {
      const response = await fetch(location.href, { signal: AbortSignal.timeout(2000 * SECONDS) });
      if (response.status >= 500) throw new Error(response.statusText);
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
      const main = document.querySelector("main");
      if (!main.isEqualNode(fresh)) main.replaceWith(fresh);
      document.body.classList.remove("stale");
    }
  } catch {
    document.body.classList.add("stale");
  }
  setTimeout(refresh, 1000 * SECONDS);
}

setTimeout(refresh, 1000 * SECONDS);
