import type { ReactNode } from "react";
import { Fact } from "@/components/ui/facts";
import { Time } from "@/components/ui/time";
import type { ErasureCounts } from "@/lib/domain/erasure";
import type { Copies } from "@/lib/domain/events/staff";
import { plural } from "@/lib/domain/words";

const listOrNone = (items: ReactNode[]): ReactNode => (items.length > 0 ? <ul>{items}</ul> : "None");

/** What goes, and where copies may remain: the lines that a preview and a certificate share. */
export function ErasureFacts({
  counts,
  exports,
  backups,
  destinations,
}: Copies & { counts: ErasureCounts }): ReactNode {
  return (
    <>
      <Fact label="Detail of">{plural(counts.details, "event")}</Fact>
      <Fact label="Evidence of">{plural(counts.evidence, "event")}</Fact>
      <Fact label="Exports that held it">
        {listOrNone(
          exports.map(({ event, at, by, scope }) => (
            <li key={event}>
              {scope === "everything" ? "Everything" : `A ${scope}`}, by {by} on <Time at={at} format="dayAndZone" />{" "}
              (event {event})
            </li>
          )),
        )}
      </Fact>
      <Fact label="Backups that may hold it">
        {listOrNone(
          backups.map(({ at, file }) => (
            <li key={at}>
              {file}, made on <Time at={at} format="dayAndZone" />
            </li>
          )),
        )}
      </Fact>
      <Fact label="Destinations that received it">
        {listOrNone(
          destinations.map(({ id, name, region, notified }) => (
            <li key={id}>
              {name} ({region}): {notified ? "gets a deletion notice" : "was removed, so tell it yourself"}
            </li>
          )),
        )}
      </Fact>
    </>
  );
}
