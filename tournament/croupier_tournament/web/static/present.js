// Presents a bracket as a list of scenes. Whatever comes after the present scene stays hidden, and
// so do a match's length and a series' number of matches, as either could give the result away.
// The URL fragment holds the scene, so a reload carries on: #scene=12.
"use strict";

// Each match is a script that calls this, because a page opened from a file cannot use fetch.
const awaitedMatches = new Map();
function receiveMatch(number, packed) {
  awaitedMatches.get(number)?.(unpack(packed));
}

function loadMatch(number) {
  const script = html("script", { src: `presented-${number}.js` });
  return new Promise((resolve) => {
    awaitedMatches.set(number, resolve);
    script.onerror = () => resolve(null);
    document.head.append(script);
  }).finally(() => script.remove());
}

(async () => {
  const STEP_MS = 1100;
  const RESULT_MS = 4000;
  const LEAST_SCALE = 0.45;
  const FEW_SERIES = 8;
  const find = (id) => document.getElementById(id);
  const programme = await unpack(find("presentation").dataset.programme);
  const seeds = new Map(programme.seeds);
  const scenes = [
    ...programme.series.flatMap((series, decided) => [
      { draw: drawBracket, decided, series },
      { draw: drawOpening, series },
      ...series.matches.map((_, match) => ({ draw: drawMatch, series, match })),
      { draw: drawVerdict, series },
    ]),
    { draw: drawBracket, decided: programme.series.length },
  ];

  let at = 0;
  let replay = null;
  let step = 0;
  let paused = false;
  let timer = null;
  const isMidMatch = () => replay !== null && step < replay.frames.length - 1;
  const figure = (value) =>
    Number(value.toFixed(9)).toLocaleString("en", {
      maximumFractionDigits: 2,
      maximumSignificantDigits: 2,
      roundingPriority: "morePrecision",
    });

  function show(headline, parts, ...commentary) {
    find("headline").textContent = headline;
    for (const id of ["scoreboard", "overview", "board"]) find(id).hidden = !parts.includes(id);
    find("commentary").replaceChildren(...commentary.filter(Boolean));
  }

  function row(tag, bot, value, winners = []) {
    const outcome = winners.includes(bot) ? "through" : winners.length ? "out" : "";
    const cells = [html("i", {}, seeds.get(bot)), html("span", {}, bot), html("b", {}, value)];
    return html(tag, { class: outcome }, cells);
  }

  function drawScoreboard({ bots }, totals, winners) {
    const rows = bots.map((bot, side) => row("div", bot, figure(totals[side]), winners));
    find("scoreboard").replaceChildren(...rows);
  }

  function totalsAfter({ bots, matches }, count) {
    const played = matches.slice(0, count);
    return bots.map((_, side) => played.reduce((total, { gains }) => total + gains[side], 0));
  }

  // Who is in a stage shows who won the one before, so it is filled in only when it is reached.
  function drawBracket({ decided, series: next }) {
    const stage = next?.round ?? programme.series.at(-1).round;
    const card = ({ round, slot }) => find(`series-${round}-${slot}`);
    for (const each of document.querySelectorAll(".series")) {
      each.replaceChildren();
      each.removeAttribute("aria-current");
    }
    // A large stage is dropped once it is past, so that the rest can be read from across a room.
    const columns = [...document.querySelectorAll(".bracket > section")];
    const present = columns.indexOf(card(next ?? programme.series.at(-1)).closest("section"));
    columns.forEach((column, index) => {
      column.hidden = index < present && column.querySelectorAll(".series").length > FEW_SERIES;
    });
    for (const bye of programme.byes.filter(({ round }) => round <= stage)) {
      card(bye).append(row("p", bye.bot, "bye"));
    }
    programme.series.forEach((series, index) => {
      const line = (bot, side) =>
        index < decided ? row("p", bot, figure(series.totals[side]), series.winners) : row("p", bot);
      if (series.round <= stage) card(series).append(...series.bots.map(line));
    });
    if (next) card(next).setAttribute("aria-current", "step");
    const champions = programme.champions.join(" and ");
    const ending = programme.champions.length > 1 ? "Joint champions" : "Champion";
    if (next) show(`Next: ${next.name}`, ["overview"]);
    else if (champions) show(`${ending}: ${champions}`, ["overview"]);
    else show("To be continued", ["overview"], "Reload this page when more has been played.");
  }

  function drawOpening({ series }) {
    const length = programme.by_score
      ? `The highest total of ${series.best_of} wins.`
      : `Best of ${series.best_of}.`;
    drawScoreboard(series, totalsAfter(series, 0));
    show(series.name, ["scoreboard"], html("strong", {}, length), html("span", {}, series.odds));
  }

  function drawMatch({ series, match }) {
    const isOver = replay !== null && !isMidMatch();
    const headline = `${series.name}, match ${match + 1}${match < series.best_of ? "" : " (tie-break)"}`;
    drawScoreboard(series, totalsAfter(series, match + isOver));
    if (replay === null) return show(headline, ["scoreboard"]);
    const frame = replay.frames[step];
    const parts = replay.names.length ? ["scoreboard", "board"] : ["scoreboard"];
    show(headline, parts, ...drawCaption(frame), isOver && html("strong", {}, replay.ending));
    const result = isOver && { badges: replay.places, winners: replay.winners };
    drawBoard(find("board"), frame, replay.names, { moves: step > 0, ...result });
  }

  function drawVerdict({ series }) {
    const verb = series.winners.length > 1 ? "go through" : "wins the series";
    const isDraw = series.winners.length === series.bots.length;
    const verdict = html("strong", {}, isDraw ? "It is a draw." : `${series.winners.join(" and ")} ${verb}.`);
    drawScoreboard(series, series.totals, series.winners);
    show(series.name, ["scoreboard"], verdict, html("span", {}, series.note));
  }

  // Everything is scaled down until the scene fits. A bracket that still does not is scrolled.
  function fit() {
    const main = document.querySelector("main");
    const style = document.documentElement.style;
    const overflows = () => main.scrollHeight > main.clientHeight || main.scrollWidth > main.clientWidth;
    for (let scale = style.getPropertyValue("--scale") || 1; overflows() && scale > LEAST_SCALE; ) {
      style.setProperty("--scale", (scale *= 0.93));
      find("board").style.minHeight = "";
    }
    find("overview").querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
  }

  function draw() {
    const scene = scenes[at];
    scene.draw(scene);
    fit();
    clearTimeout(timer);
    if (replay === null || paused) return;
    const wait = isMidMatch() ? dwell(replay.frames[step], STEP_MS) : dwell({}, RESULT_MS);
    timer = setTimeout(() => (isMidMatch() ? goToStep(step + 1) : goTo(at + 1)), wait);
  }

  function goToStep(to) {
    step = to;
    draw();
  }

  function missingReplay() {
    const frame = (words) => ({ parts: [], faults: [], words });
    const frames = [frame(["The replay of this match is not available here."]), frame([])];
    return { frames, names: [], places: [], ending: "Its result is added to the score." };
  }

  async function goTo(to) {
    const scene = scenes[(at = Math.min(Math.max(to, 0), scenes.length - 1))];
    history.replaceState(null, "", `#scene=${at}`);
    document.documentElement.style.removeProperty("--scale");
    find("board").replaceChildren();
    find("board").style.minHeight = "";
    replay = null;
    goToStep(0);
    if (scene.draw !== drawMatch) return;
    const loaded = await loadMatch(scene.series.matches[scene.match].number);
    if (scene !== scenes[at]) return;
    replay = loaded ?? missingReplay();
    goToStep(0);
  }

  function next() {
    if (isMidMatch()) goToStep(replay.frames.length - 1);
    else if (replay !== null || scenes[at].draw !== drawMatch) goTo(at + 1);
  }

  function skipSeries() {
    const verdict = scenes.findIndex((scene, index) => index >= at && scene.draw === drawVerdict);
    if (verdict >= 0) goTo(verdict);
  }

  function togglePause() {
    paused = !paused;
    find("pause").textContent = paused ? "Play" : "Pause";
    draw();
  }

  function toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else document.documentElement.requestFullscreen();
  }

  const back = () => goTo(at - 1);
  const buttons = { back, next, pause: togglePause, skip: skipSeries, full: toggleFullScreen };
  for (const [id, action] of Object.entries(buttons)) {
    find(id).onclick = ({ detail, target }) => {
      if (detail) target.blur(); // After a click with the mouse, the space bar still pauses.
      if (detail < 2) action(); // A double click must not skip a match to its result.
    };
  }
  // Presenters' remote controls send PageUp and PageDown.
  const keys = { ArrowLeft: back, PageUp: back, ArrowRight: next, PageDown: next };
  Object.assign(keys, { " ": togglePause, s: skipSeries, f: toggleFullScreen });
  addEventListener("keydown", (event) => {
    const action = keys[event.key] ?? keys[event.key.toLowerCase()];
    const controlUsesKey = event.key === " " && event.target.matches("button, select");
    if (!action || controlUsesKey || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
  addEventListener("resize", () => {
    document.documentElement.style.removeProperty("--scale");
    find("board").style.minHeight = "";
    fit();
  });
  goTo(parseInt(new URLSearchParams(location.hash.slice(1)).get("scene")) || 0);
})();
