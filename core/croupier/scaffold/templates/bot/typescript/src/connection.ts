// The gRPC connection to the host: token, TLS, batching and reconnection. You need not edit it.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { create, fromJsonString, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import { Client, credentials, status, type StatusObject } from "@grpc/grpc-js";
import { PlayRequestSchema, PracticeSchema, type Answer } from "./proto/croupier/v1/service_pb.js";
import { games, jsonViews } from "./turn.js";

const { CROUPIER_ADDRESS: address = "", CROUPIER_TOKEN: token } = process.env;
const { CROUPIER_TLS: trust, CROUPIER_PRACTICE: practice } = process.env;
const { UNAVAILABLE, UNKNOWN, INTERNAL, CANCELLED, DEADLINE_EXCEEDED } = status;
const broken = [UNAVAILABLE, UNKNOWN, INTERNAL, CANCELLED, DEADLINE_EXCEEDED];

/** Plays until the host ends the stream. If the stream breaks, retries for up to a minute. */
async function main(): Promise<string | undefined> {
  if (!address) return "Start this bot with `croupier play` or `croupier connect`.";
  let lostAt;
  while (true) {
    const began = performance.now();
    const { code, details, received } = await play();
    if (code === status.OK) return;
    if (lostAt === undefined || received || performance.now() - began >= 30_000) {
      lostAt = performance.now(); // That stream worked, so the minute of retries restarts.
    }
    const lostFor = performance.now() - lostAt;
    const words = `The stream to ${address} ended: ${details}`;
    if (!broken.includes(code) || lostFor >= 60_000) return words;
    console.error(`${words}. Reconnecting.`);
    await sleep(Math.min(Math.max(lostFor, 250), 5000));
  }
}

function dial(): Client {
  const roots = trust && trust !== "system" ? readFileSync(trust) : null;
  // grpc-js gives Node an IP address as a server name, which does no harm but draws a warning.
  if (trust && /^(\[|[\d.]+:)/.test(address)) process.noDeprecation = true;
  return new Client(address, trust ? credentials.createSsl(roots) : credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
    "grpc.service_config_disable_resolution": 1,
    "grpc.use_local_subchannel_pool": 1,
    // Send keepalive pings only to a remote host. A local host's exit closes the socket anyway,
    // and pings would drop the connection to one that is only paused.
    "grpc.keepalive_time_ms": /^(unix:|127\.)/.test(address) ? -1 : 15_000,
  });
}

/** Answers turns on one stream. Returns how it ended, and whether the host sent anything. */
async function play(): Promise<StatusObject & { received: boolean }> {
  const strategy = new Worker(new URL("worker.js", import.meta.url));
  strategy.on("exit", process.exit); // In a worker, `process.exit` ends only the thread.
  strategy.on("message", ({ log }) => log && process.stderr.write(log));
  await once(strategy, "message");

  const client = dial();
  const stream = client.makeBidiStreamRequest(
    "/croupier.v1.CroupierService/Play",
    (request: MessageInitShape<typeof PlayRequestSchema>) =>
      Buffer.from(toBinary(PlayRequestSchema, create(PlayRequestSchema, request))),
    (bytes) => bytes,
  );
  const wanted = practice ? fromJsonString(PracticeSchema, practice) : undefined;
  stream.write({ hello: { token, games, jsonViews, turnsAtOnce: 4096, practice: wanted } });
  strategy.on("message", batching((answers) => stream.write({ answers })));

  let received = false;
  stream.on("data", (bytes) => {
    received = true;
    strategy.postMessage(bytes);
  });
  stream.on("error", () => {}); // The "status" event reports the same error.
  const ending = new Promise<StatusObject>((resolve) => stream.on("status", resolve));
  const [end] = await Promise.all([ending, new Promise((resolve) => stream.on("end", resolve))]);
  client.close();
  strategy.off("exit", process.exit);
  if (broken.includes(end.code)) strategy.terminate();
  else strategy.postMessage("stop"); // The worker may still have notices to print.
  const overdue = setTimeout(() => {
    console.error(`The bot is still deciding: ${end.details}`);
    console.error("Stopped the bot, because its strategy has hung.");
    process.exit(1);
  }, 5000);
  await once(strategy, "exit");
  clearTimeout(overdue);
  return { ...end, received };
}

type Report = { expect: number; moveSeconds: number } | { answer: Answer } | { log: string };

/**
 * Sends answers in batches. To stay within the time limit, it stops waiting for more once a
 * quarter of the limit has passed since the last message.
 */
function batching(send: (answers: Answer[]) => void): (report: Report) => void {
  let held: Answer[] = [];
  let [outstanding, patience, due] = [0, 0, 0];
  let timer: NodeJS.Timeout | undefined;
  const flush = () => {
    clearTimeout(timer);
    if (held.length) send(held);
    [held, due] = [[], performance.now() + patience];
  };
  return (report) => {
    if ("expect" in report) {
      [outstanding, patience] = [report.expect, report.moveSeconds * 250 || 1000];
      flush();
    } else if ("answer" in report) {
      held.push(report.answer);
      if (--outstanding === 0) flush();
      else if (held.length === 1) timer = setTimeout(flush, Math.max(due - performance.now(), 0));
    }
  };
}

const failure = await main().catch((error) => (error.code ? error.message : error));
if (failure) console.error(failure);
process.exit(failure ? 1 : 0);
