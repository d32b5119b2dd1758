import { homedir } from "node:os";
import { join } from "node:path";
import { Courier } from "./courier";
import { Folder } from "./folder";
import { derivedId } from "./ids";
import { Outbox } from "./outbox";
import { redactText } from "./redact";
import { Seal } from "./seal";
import { MEGABYTE, Spool } from "./spool";
import type { Mode } from "./tool";
import { ToolRules } from "./tool-rules";
import { Transport } from "./transport";

export interface DeedbookOptions {
  /** Default: `DEEDBOOK_URL`, or else http://127.0.0.1:3000. */
  url?: string;
  /** Default: `DEEDBOOK_KEY`. */
  key?: string;
  /** Default: `DEEDBOOK_MODE`, or else `gate`. */
  mode?: Mode;
  /** Where reports wait while Deedbook is down; one folder for each workspace. Default: `DEEDBOOK_SPOOL`. */
  spoolDir?: string;
  /** The most that the spool holds, in megabytes. Default: `DEEDBOOK_SPOOL_MB`, or else 256. */
  spoolMb?: number;
  /** How long Deedbook may take to answer before it counts as down. Default 5 s. */
  timeoutMs?: number;
  /** Hears of reports that were delayed or refused. Default: `process.emitWarning`. */
  onWarning?: (message: string) => void;
  fetch?: typeof fetch;
}

/** One client's means of reaching Deedbook. */
export interface Link {
  transport: Transport;
  rules: ToolRules;
  outbox: Outbox;
}

export function modeOf(options: DeedbookOptions): Mode {
  const mode = options.mode ?? (process.env.DEEDBOOK_MODE || "gate");
  if (mode !== "gate" && mode !== "observe") throw new TypeError(`The mode must be gate or observe, not "${mode}".`);
  return mode;
}

function spoolBytesOf(options: DeedbookOptions): number {
  const given = options.spoolMb ?? (process.env.DEEDBOOK_SPOOL_MB || 256);
  if (!(Number(given) > 0)) throw new TypeError(`The spool's size must be a number of megabytes, not "${given}".`);
  return Number(given) * MEGABYTE;
}

export function openLink(options: DeedbookOptions): Link {
  const { env } = process;
  const url = (options.url ?? (env.DEEDBOOK_URL || "http://127.0.0.1:3000")).replace(/\/+$/, "");
  const key = (options.key ?? env.DEEDBOOK_KEY ?? "").trim();
  const stateHome = env.XDG_STATE_HOME || join(homedir(), ".local", "state");
  // The default folder is the key's own, so that one workspace's reports never reach another.
  const ownFolder = join(stateHome, "deedbook-sdk", derivedId("spool", url, key));
  const folder = new Folder(options.spoolDir ?? (env.DEEDBOOK_SPOOL || ownFolder));
  const onWarning = options.onWarning ?? ((message) => process.emitWarning(message, "DeedbookWarning"));
  const warn = (message: string) => onWarning(redactText(message).whole);

  const transport = new Transport({ url, key, timeoutMs: options.timeoutMs ?? 5000, fetch: options.fetch ?? fetch });
  const rules = new ToolRules(transport, folder);
  const spool = new Spool(folder, new Seal(key), spoolBytesOf(options), warn);
  return { transport, rules, outbox: new Outbox(new Courier(transport, warn), rules, spool) };
}
