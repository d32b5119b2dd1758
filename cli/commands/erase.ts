import {
  erasureInWords,
  leftInWords,
  previewWarnings,
  type Staying,
  stayingInWords,
  WHAT_STAYS,
} from "@/lib/domain/erasure";
import { formatCount, plural } from "@/lib/domain/words";
import type { Certificate } from "@/lib/server/features/privacy/certificate";
import { erase } from "@/lib/server/features/privacy/erase";
import { REACHES } from "@/lib/server/features/privacy/plan";
import { type Preview, previewErasure } from "@/lib/server/features/privacy/preview";
import { columns, defineCommand, UsageError } from "../command";

function listing(label: string, items: string[]): string[][] {
  return (items.length > 0 ? items : ["none"]).map((item, place) => [place === 0 ? label : "", item]);
}

function removedAndLeft({ counts, exports, backups, destinations }: Preview | Certificate): string[][] {
  return [
    ["Detail of", plural(counts.details, "event")],
    ["Evidence of", plural(counts.evidence, "event")],
    ...listing(
      "Exports that held it",
      exports.map(({ at, by, scope }) => `${at}  ${scope}, by ${by}`),
    ),
    ...listing(
      "Backups that may hold it",
      backups.map(({ at, file }) => `${at}  ${file}`),
    ),
    ...listing(
      "Destinations sent it",
      destinations.map(
        ({ name, region, notified }) => `${name} (${region})${notified ? "" : ", since removed: tell it yourself"}`,
      ),
    ),
  ];
}

function stayingText({ events, places, more_places }: Staying): string[] {
  if (events === 0) return [];
  const rows = places.map((place) => [`${place.kind} ${place.id}`, stayingInWords(place)]);
  return [
    `Would leave ${leftInWords(events)}:`,
    columns(more_places > 0 ? [...rows, [`and ${formatCount(more_places)} more`, ""]] : rows),
    "To erase these too, add --reach everywhere.",
  ];
}

function previewText(preview: Preview): string {
  const { customers, counts, obstacle } = preview;
  const whose = customers.length > 0 ? ` of customer ${customers.join(", ")}` : "";
  const summary = [`Would erase ${erasureInWords(counts)}${whose}.`, columns(removedAndLeft(preview))];
  return [
    ...(counts.details + counts.evidence === 0 ? [] : summary),
    ...(preview.shared ? [] : stayingText(preview.staying)),
    ...previewWarnings(preview),
    obstacle?.message ?? "Nothing was changed.",
  ].join("\n");
}

function certificateText(certificate: Certificate): string {
  const { erasure_id, erased_at, subject, reason, counts, event } = certificate;
  const rows = [
    ["Erased", `${erasureInWords(counts)}, at ${erased_at}`],
    ["Subject", subject],
    ["Reason", reason ?? ""],
    ...(certificate.left > 0 ? [["Left", `${leftInWords(certificate.left)}. Add --dry-run to see where.`]] : []),
    ...removedAndLeft(certificate),
    ["Logged as", `event ${event.seq}, leaf hash ${event.leaf_hash}`],
  ];
  return `Certificate of erasure ${erasure_id}\n${columns(rows)}\n${WHAT_STAYS}`;
}

export const commands = [
  defineCommand({
    name: "erase",
    args: "WHO",
    summary: "Erase all that is readable of a customer id, an e-mail address or a conversation",
    options: {
      reason: { value: "TEXT", help: "why, for the certificate and the auditors; needed unless --dry-run" },
      "dry-run": { help: "show what would go, and change nothing" },
      reach: {
        value: "REACH",
        help: "everywhere (also what the preview lists as staying), or for an address that many share, mentions or conversations",
      },
    },
    async run({ args: [who = ""], options, caller, progress }) {
      const reach = REACHES.find((one) => one === options.reach);
      if (options.reach !== reach) throw new UsageError(`--reach is one of ${REACHES.join(", ")}.`);
      const onProgress = (done: number, total: number) =>
        progress(`Searched ${formatCount(done)} of ${plural(total, "event")}`);
      if (options["dry-run"]) {
        const preview = await previewErasure(await caller(), { who, reach, onProgress });
        return { json: { dry_run: true, ...preview }, text: previewText(preview) };
      }
      if (!options.reason) throw new UsageError("--reason is needed.");
      const certificate = await erase(await caller(), { who, reach, reason: options.reason, onProgress });
      return { json: certificate, text: certificateText(certificate) };
    },
  }),
];
