import { type SQL, sql } from "drizzle-orm";
import type { AnyPgColumn } from "drizzle-orm/pg-core";
import { events } from "@/db/schema/log";
import type { AnyFields, Envelope, LogEventType } from "@/lib/domain/envelope";

type Named = { envelope: AnyPgColumn };

type TextField = {
  [Name in keyof AnyFields]-?: NonNullable<AnyFields[Name]> extends string ? Name : never;
}[keyof AnyFields];

/** A field of the stored envelope, for a condition or a column. It parses the envelope, so narrow the rows first. */
export const envelopeField = <Name extends TextField>(
  name: Name,
  from: Named = events,
): SQL<NonNullable<AnyFields[Name]> | null> => sql`(${from.envelope}::json ->> ${sql.raw(`'${name}'`)})`;

export const hasEnvelopeField = (name: keyof AnyFields, from: Named = events): SQL<boolean> =>
  sql`(${from.envelope}::json -> ${sql.raw(`'${name}'`)} is not null)`;

/** Name the types only if the query that read `text` selected by them. */
export const parseEnvelope = <Type extends LogEventType = LogEventType>(text: string): Envelope<Type> =>
  JSON.parse(text) as Envelope<Type>;
