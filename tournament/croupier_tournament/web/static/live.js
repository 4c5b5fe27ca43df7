// Polls the server, and updates a league's page in place while the league is being played.
"use strict";

(() => {
  const POLL_MS = 2000;
  const livePart = (page) => page.getElementById("live") ?? page.querySelector("main");
  let latest = livePart(document).innerHTML;

  async function refresh() {
    const response = await fetch(location.href);
    if (!response.ok) throw new Error(response.statusText);
    if (response.redirected) return location.replace(response.url); // The team was signed out.
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const main = livePart(page);
    if (!page.getElementById("stale")) return location.reload(); // It has become another kind of page.
    document.title = page.title;
    if (main.innerHTML === latest) return;
    latest = main.innerHTML;
    const scrolled = [...document.querySelectorAll(".scroll")].map((each) => each.scrollLeft);
    livePart(document).replaceWith(main);
    main.querySelectorAll(".scroll").forEach((each, at) => (each.scrollLeft = scrolled[at] ?? 0));
  }

  async function poll() {
    if (!document.hidden) {
      const fresh = await refresh().then(
        () => true,
        () => false,
      );
      document.getElementById("stale").hidden = fresh;
    }
    setTimeout(poll, POLL_MS);
  }

  setTimeout(poll, POLL_MS);
})();
