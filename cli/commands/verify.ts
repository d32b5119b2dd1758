import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { formatCount, plural } from "@/lib/domain/words";
import { openCheckpoint } from "@/lib/log/checkpoint";
import { verifyExport } from "@/lib/log/export-verifier";
import { type NoteKey, parseNoteKey } from "@/lib/log/note";
import type { Failure } from "@/lib/log/verdict";
import { config } from "@/lib/server/platform/config";
import { publicKeys, readKeyring } from "@/lib/server/platform/keyring";
import { defineCommand, type Invocation, type Outcome, UsageError } from "../command";

type Progress = Invocation["progress"];

const failed = (json: object, { message }: Failure): Outcome => ({
  json,
  text: `Verification FAILED. ${message}`,
  failed: true,
});

function givenKey(text: string | undefined): NoteKey | undefined {
  const key = text === undefined ? undefined : parseNoteKey(text.trim());
  if (text === undefined || key) return key;
  throw new UsageError(
    "--public-key is not a whole key. It looks like deedbook+1a2b3c4d+AbC…, as `deedbook keyring` prints it.",
  );
}

async function verifyFile(file: string, key: NoteKey | undefined, progress: Progress): Promise<Outcome> {
  if (!key && !readKeyring(config().home)) {
    throw new UsageError(
      "There is no install here whose key could be used. Give the --public-key that you got apart from the file.",
    );
  }
  const lines = createInterface({
    input: createReadStream(file, { highWaterMark: 1 << 18 }),
    crlfDelay: Number.POSITIVE_INFINITY,
  });
  const verdict = await verifyExport(lines, key ? [key.text] : publicKeys(), (events) =>
    progress(`Verified ${plural(events, "event")}`),
  );
  if (verdict.failure) return failed(verdict, verdict.failure);
  const { events, withheld, checkpoint, workspace, signed_by } = verdict;
  const text = [
    `Verified ${plural(events, "event")} of workspace ${workspace}, whose log held ${formatCount(checkpoint?.size ?? 0)}.`,
    withheld > 0 && `The detail of ${plural(withheld, "event")} is withheld, and the log accounts for each.`,
    `Signed by ${signed_by}`,
  ];
  return { json: verdict, text: text.filter(Boolean).join("\n") };
}

async function verifyDatabase(
  { caller, progress }: Pick<Invocation, "caller" | "progress">,
  key?: NoteKey,
): Promise<Outcome> {
  const { verifyLog } = await import("@/lib/server/features/proof/verify");
  const verdict = await verifyLog(await caller(), (done, total) =>
    progress(`Verified ${formatCount(done)} of ${plural(total, "event")}`),
  );
  if (verdict.failure) return failed(verdict, verdict.failure);
  if (key && !openCheckpoint(verdict.checkpoint ?? "", [key])) {
    const failure: Failure = {
      code: "bad_signature",
      seq: null,
      message: "This log's checkpoints are not signed by this public key.",
    };
    return failed({ ...verdict, ok: false, failure }, failure);
  }
  const { events, signed, outside_checkpoint } = verdict;
  const text = [
    `Verified ${plural(events, "event")}, with their detail and evidence.`,
    signed < events &&
      `The last ${formatCount(events - signed)} were in no checkpoint yet. They agree with the log's head, and are signed now.`,
    !outside_checkpoint && "This machine had no checkpoint of this log, so a rollback before now would not show.",
  ];
  return { json: verdict, text: text.filter(Boolean).join("\n") };
}

export const commands = [
  defineCommand({
    name: "verify",
    args: "[FILE]",
    summary: "Check the database against its checkpoints, or an export with no server or database",
    options: { "public-key": { value: "KEY", help: "the key that must have signed it (default: this install's)" } },
    run(invocation) {
      const [file] = invocation.args;
      const key = givenKey(invocation.options["public-key"]);
      return file === undefined ? verifyDatabase(invocation, key) : verifyFile(file, key, invocation.progress);
    },
  }),
];
