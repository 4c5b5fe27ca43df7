// The page of an open match, which a person plays against bots. It polls the server for frames of
// the person's view and for the buttons of their legal actions.
"use strict";

(() => {
  const PACE_MS = 750;
  const POLL_MS = 250;
  const RETRY_MS = 1000;
  const DOUBLE_CLICK_MS = 500;
  const ALREADY_PLAYED = 409;
  const find = (id) => document.getElementById(id);
  const address = find("open-match").dataset.address;
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  let shown = 0;
  let latest = null;
  let skipping = false;
  // Nothing new appears under the pointer until this resolves, or a double click would press it.
  let settled = Promise.resolve();

  // Retries until the server answers, and returns the body. An action can safely be sent again,
  // because it carries its turn's number. If that turn is past, as in a stale tab, it is ignored.
  async function request(url, options) {
    for (;;) {
      const answer = await fetch(url, options)
        .then(async (response) => ({ response, body: await response.text() }))
        .catch(() => null);
      if (answer?.response.ok || answer?.response.status === ALREADY_PLAYED) return answer.body;
      if (answer && answer.response.status < 502) throw new Error(answer.body);
      showError(new Error("The server does not answer. Trying again…"));
      await pause(RETRY_MS);
    }
  }

  function setChoices(...children) {
    find("choices").replaceChildren(...children);
    fitBoard(find("board"));
  }

  function showError(error) {
    setChoices(html("p", { class: "fault", role: "alert" }, error.message));
  }

  function show(frame, state) {
    if (frame.words.length) find("log").append(html("li", {}, html("div", {}, drawWords(frame))));
    if (!skipping || frame === state.frames.at(-1)) {
      find("caption").replaceChildren(...drawCaption(frame));
      drawBoard(find("board"), frame, state.names, { moves: !skipping });
      scrollToItem(find("log"), find("log").lastElementChild);
    }
    shown += 1;
    latest = frame;
  }

  async function play(turn, action) {
    for (const button of find("board").querySelectorAll("button")) button.remove();
    setChoices();
    settled = pause(DOUBLE_CLICK_MS);
    const body = new URLSearchParams({ turn, action });
    await request(address, { method: "POST", body }).then(follow).catch(showError);
  }

  function showSkipButton() {
    const skip = html("button", { id: "skip" }, "Skip ahead");
    settled.then(() => (skip.onclick = () => (skipping = true)));
    setChoices(skip);
  }

  function ask({ parts, seat, names, prompt, buttons, turn }) {
    drawBoard(find("board"), { parts, seat }, names);
    const choices = offerChoices(find("board"), buttons, (action) => play(turn, action));
    setChoices(html("p", { id: "prompt" }, prompt || "Your move"), ...choices);
    find("choices").focus({ preventScroll: true });
  }

  function end({ names, places, winners, ending, keeping }) {
    find("afterwards").hidden = false;
    find("leave").querySelector("button").hidden = true;
    for (const link of document.querySelectorAll(".played")) link.hidden = !places;
    setChoices(...(keeping ? [html("p", { class: "note" }, keeping)] : []));
    drawBoard(find("board"), latest ?? { parts: [] }, names, { badges: places, winners, ending });
  }

  async function follow() {
    let state;
    for (;;) {
      state = JSON.parse(await request(`${address}?since=${shown}`));
      if (state.buttons.length || state.ending) break;
      setChoices(html("p", { class: "quiet" }, "The bots are thinking…"));
      await pause(POLL_MS);
    }
    // After a reload, the person has already seen these frames, so skip the pauses.
    skipping = shown === 0 && state.turn > 1;
    showSkipButton();
    for (const frame of state.frames) {
      show(frame, state);
      if (skipping || shown === 1) continue;
      // The last frame stays on the board, unless a new position is about to replace it.
      const stays = frame === state.frames.at(-1) && (state.ending || !frame.spotlight);
      await pause(stays ? MOTION_MS / find("speed").value : dwell(frame, PACE_MS));
    }
    await settled;
    (state.ending ? end : ask)(state);
  }

  find("leave").onsubmit = () => confirm("Leave this match? You cannot come back to it.");
  follow().catch(showError);
})();
