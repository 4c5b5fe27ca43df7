// The replay viewer. The URL fragment holds its step and point of view: #step=12&seat=1.
"use strict";

(async () => {
  const PACE_MS = 800;
  const FEW_ACTIONS = 12;
  const find = (id) => document.getElementById(id);

  const replay = await unpack(find("viewer").dataset.replay);

  let step = 0;
  let last = 0;
  let seat = null;
  let timer = null;
  const frames = () => replay.by_seat[seat] ?? replay.everything;
  // Converts the replay's number of a step to the number that it has in the present point of view.
  const renumber = (at) => (seat === null ? at : (replay.everything[at]?.seat_steps[seat] ?? last));

  function drawLegal({ legal, played }) {
    if (!legal) return [];
    const chip = (label) => html(label === played ? "mark" : "span", {}, label);
    const chips = html("div", { class: "chips" }, legal.map(chip));
    if (legal.length <= FEW_ACTIONS) return [html("span", { class: "label" }, "Legal"), chips];
    return [html("details", {}, html("summary", {}, `${legal.length} actions were legal`), chips)];
  }

  function drawFaults() {
    const items = replay.faults.map((fault, index) => {
      const at = renumber(fault.step);
      find("marks").children[index].setAttribute("x", `${(100 * at) / Math.max(last, 1)}%`);
      const words = `${replay.names[fault.seat]}: ${fault.cause} at step ${at}`;
      return html("li", {}, html("a", { class: "fault", href: address(at) }, words));
    });
    find("faults")?.replaceChildren(...items);
  }

  function setSeat(to) {
    seat = to;
    find("scrub").max = last = frames().length - 1;
    drawFaults();
    drawLog();
  }

  function drawLog() {
    const entry = (frame, at) => {
      const words = at || frame.faults.length ? drawWords(frame) : "The start";
      const attributes = { href: address(at), tabindex: -1 };
      const link = html("a", attributes, html("b", {}, at), html("div", {}, words));
      return html("li", {}, link);
    };
    find("log").replaceChildren(...frames().map(entry));
    if (find("seat")) find("seat").value = seat ?? "";
    // The chances come from the whole position, so they could reveal what a seat cannot see.
    if (find("chances")) find("chances").hidden = seat !== null;
  }

  function draw(moves) {
    const frame = frames()[step];
    const badge = (_, at) => {
      const fault = replay.faults.find((each) => each.seat === at && renumber(each.step) <= step);
      return [step === last && replay.places[at], fault?.cause].filter(Boolean).join(" · ");
    };
    const words = drawCaption(frame);
    find("caption").replaceChildren(...(words.length ? words : ["The match is about to begin."]));
    find("legal").replaceChildren(...drawLegal(frame));
    find("scrub").value = step;
    find("count").textContent = `${step} / ${last}`;
    const result = step === last && { winners: replay.winners, ending: replay.ending };
    drawBoard(find("board"), frame, replay.names, { badges: replay.names.map(badge), moves, ...result });
    markStep();
    if (replay.chances && seat === null) drawChances();
  }

  // Only the current step is a tab stop, and the focus moves with it.
  function markStep() {
    const log = find("log");
    const [before, now] = [log.querySelector("[aria-current]"), log.children[step]];
    before?.removeAttribute("aria-current");
    before?.firstChild.setAttribute("tabindex", -1);
    now.setAttribute("aria-current", "step");
    now.firstChild.setAttribute("tabindex", 0);
    if (log.contains(document.activeElement)) now.firstChild.focus({ preventScroll: true });
    scrollToItem(log, now);
  }

  function drawChances() {
    for (const end of ["x1", "x2"]) find("cursor").setAttribute(end, step);
    document.querySelectorAll("[data-chance]").forEach((each, at) => {
      each.textContent = `${Math.round(100 * replay.chances[step][at])}%`;
    });
  }

  function address(at) {
    return `#step=${at}${seat === null ? "" : `&seat=${seat}`}`;
  }

  function go(to) {
    const moves = to === step + 1 && to <= last;
    step = Math.min(Math.max(to, 0), last);
    draw(moves);
  }

  // Updates to the URL are debounced, because browsers limit their rate and the slider exceeds it.
  let addressTimer = null;
  function move(to) {
    go(to);
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => history.replaceState(null, "", address(step)), 100);
  }

  function setPlaying(playing) {
    if (playing && step === last) move(0);
    clearTimeout(timer);
    timer = playing ? setTimeout(tick, dwell(frames()[step], PACE_MS)) : null;
    find("play").textContent = playing ? "Pause" : "Play";
  }

  function tick() {
    move(step + 1);
    setPlaying(step < last);
  }

  function jump(to) {
    setPlaying(false);
    move(to);
  }

  function followAddress() {
    const wanted = new URLSearchParams(location.hash.slice(1));
    clearTimeout(addressTimer);
    setPlaying(false);
    const to = replay.by_seat[parseInt(wanted.get("seat"))] ? parseInt(wanted.get("seat")) : null;
    if (to !== seat || !find("log").children.length) setSeat(to);
    go(parseInt(wanted.get("step")) || 0);
  }

  const keys = {
    ArrowLeft: () => jump(step - 1),
    ArrowRight: () => jump(step + 1),
    Home: () => jump(0),
    End: () => jump(last),
    " ": () => setPlaying(timer === null),
  };
  find("back").onclick = keys.ArrowLeft;
  find("forward").onclick = keys.ArrowRight;
  find("play").onclick = keys[" "];
  find("scrub").oninput = (event) => jump(Number(event.target.value));
  find("chart")?.addEventListener("click", ({ clientX }) => {
    const { left, width } = find("chart").getBoundingClientRect();
    jump(Math.round((last * (clientX - left)) / width));
  });
  find("seat")?.addEventListener("change", ({ target }) => {
    const inReplay = replay.everything.findLastIndex((_, at) => renumber(at) <= step);
    setSeat(target.value === "" ? null : Number(target.value));
    move(renumber(inReplay));
  });
  addEventListener("hashchange", followAddress);
  addEventListener("keydown", (event) => {
    // A list keeps the space bar, and the up and down arrows, which are enough to choose from it.
    const controlUsesKey = event.key === " " && event.target.matches("button, summary, select");
    if (!keys[event.key] || controlUsesKey || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  followAddress();
})();
