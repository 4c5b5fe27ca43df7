import { existsSync } from "node:fs";
import { params, type Turn } from "./turn.js";

export function choose(turn: Turn): string {
  const worth = turn.view.lot!.trueWorth;
  if (worth === 5) turn.note(`${turn.seconds} s`);
  if (worth === 13) throw new Error("unlucky");
  while (worth === 77 && !existsSync(params.gate));
  const bid = turn.legal.find((action) => action.kind === "bid" && action.args[0] === worth);
  return bid?.label ?? `pass ${turn.legal[0].args[0]}`;
}
