// Fetches the form that starts a match again after each change, so that it offers only the options,
// seat counts and bots that go with what is chosen.
"use strict";

(() => {
  const query = () => `${new URLSearchParams(new FormData(document.getElementById("match-form")))}`;
  let isPressed = false;
  addEventListener("pointerdown", () => (isPressed = true));
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (isPressed = false));

  addEventListener("change", async () => {
    const asked = query();
    const response = await fetch(`play.html?${asked}`).catch(() => null);
    if (!response?.ok) return; // The form still works, and the server checks it when it is sent.
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    // To replace a button between its press and its release would lose the click.
    while (isPressed) await new Promise((resolve) => setTimeout(resolve, 100));
    if (query() !== asked) return;
    const focused = document.activeElement.id;
    document.querySelector("main").replaceWith(page.querySelector("main"));
    document.getElementById(focused)?.focus();
    history.replaceState(null, "", `play.html?${query()}`);
  });
})();
