// Runs the strategy on a thread of its own, so that finished answers are sent while it works.
import { Console } from "node:console";
import { Writable } from "node:stream";
import { parentPort } from "node:worker_threads";
import { fromBinary } from "@bufbuild/protobuf";
import { PlayResponseSchema } from "./proto/croupier/v1/service_pb.js";
import { choose } from "./strategy.js";
import { reader } from "./turn.js";

const port = parentPort!;
const readers = new Map<number, ReturnType<typeof reader>>();

// A worker's own console buffers its output until the thread is idle, so a hung strategy's
// output would be lost. Send it to the main thread instead.
const write = (log: Buffer, _: string, done: () => void) => {
  port.postMessage({ log: log.toString() });
  done();
};
globalThis.console = new Console(new Writable({ write }));

port.on("message", async (bytes: Uint8Array | "stop") => {
  if (bytes === "stop") process.exit();
  const { notices, rulesets, turns, moveSeconds } = fromBinary(PlayResponseSchema, bytes);
  for (const notice of notices) console.error(notice);
  for (const ruleset of rulesets) readers.set(ruleset.id, reader(ruleset));
  if (turns.length) port.postMessage({ expect: turns.length, moveSeconds });
  for (const turn of turns) {
    let decision, note;
    const keep = (text: string) => (note = String(text).slice(0, 1000));
    try {
      const label = await choose(readers.get(turn.ruleset)!(turn, moveSeconds, keep));
      decision = { case: "label", value: String(label) };
    } catch (error) {
      console.error(`In match ${turn.match}:`, error); // An exception loses only that match.
      decision = { case: "error", value: String(error) };
    }
    port.postMessage({ answer: { id: turn.id, decision, note } });
  }
});
port.postMessage("ready");
