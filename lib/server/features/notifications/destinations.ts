import { randomBytes } from "node:crypto";
import { and, desc, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { events } from "@/db/schema/log";
import { announcedFindings, deliveries, destinations } from "@/db/schema/notifications";
import type { Store } from "@/db/store";
import type { LogEvent } from "@/lib/domain/envelope";
import {
  CHANNEL_IDS,
  CHANNELS,
  type Channel,
  defaultFields,
  isForPrograms,
  isSlackApp,
} from "@/lib/domain/notifications/channels";
import { isForbidden, OUTBOUND_FIELDS, TOPICS } from "@/lib/domain/notifications/destination";
import { listed } from "@/lib/domain/words";
import { parseEnvelope } from "@/lib/server/core/log/fields";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid, isRefusal, notFound, Refusal } from "@/lib/server/platform/errors";
import { checked, Email, label } from "@/lib/server/platform/input";
import { newId } from "@/lib/server/platform/keys";
import { BasedOn, refuseIfMoved, versionOf } from "@/lib/server/platform/versions";
import { allowedAddresses } from "./addresses";
import { skipOpenFindings } from "./plan-findings";
import { outboundSettings } from "./settings";
import { outdateMessages } from "./slack/amend";
import { connectedApp } from "./slack/app";
import {
  type Destination,
  destinationsOf,
  FORBIDDEN_REGIONS,
  forbiddenRegions,
  pendingAt,
  sealTarget,
  updateDestination,
} from "./store";

const REGION_RULE = "State the region in letters, digits and hyphens, such as eu or us-east-1.";

const Region = z
  .string(REGION_RULE)
  .trim()
  .toLowerCase()
  .regex(/^[a-z\d][a-z\d-]{0,39}$/, REGION_RULE);

const CHANNEL_RULE = "Give the channel's name, such as #approvals, or its ID.";

const SlackChannel = z
  .string(CHANNEL_RULE)
  .trim()
  .regex(/^#?[\p{L}\p{M}\p{N}_.-]{1,80}$/u, CHANNEL_RULE);

/** What can be changed later. The address cannot: what was sent to one receiver must stay on that receiver's record. */
const Choices = z.object({
  name: label("the destination's name"),
  region: Region,
  topics: z.array(z.enum(TOPICS), "Choose at least one thing to send.").min(1, "Choose at least one thing to send."),
  fields: z.array(z.enum(OUTBOUND_FIELDS)).optional(),
  group: label("the group's name").optional(),
});

const NewDestination = Choices.extend({
  channel: z.enum(CHANNEL_IDS),
  url: z
    .url({ protocol: /^https?$/, error: "Give the full address, starting with https://." })
    .max(2000)
    .optional(),
  slackChannel: z.string().optional(),
  recipients: z.array(Email).max(50).default([]),
  /** Streams the log from its first event, not from now. */
  fromStart: z.boolean().default(false),
});

async function checkChoices(
  caller: Caller,
  channel: Channel,
  { region, topics }: z.output<typeof Choices>,
): Promise<void> {
  if (topics.includes("log") && !isForPrograms(channel)) throw invalid("Only a webhook can take the whole log.");
  if (isForbidden(region, await forbiddenRegions(caller.workspace))) {
    throw new Refusal(409, "region_forbidden", `This workspace forbids the region ${region}.`);
  }
}

/** A name that does not resolve yet is let through: every send checks again. */
async function checkAddress(url: string | undefined): Promise<URL> {
  if (!url) throw invalid("Give the address to send to.");
  await allowedAddresses(new URL(url), outboundSettings().allowedPrivate).catch((error) => {
    if (isRefusal(error)) throw error;
  });
  return new URL(url);
}

export const versionOfDestination = ({ name, region, topics, fields, approverGroup }: Destination): string =>
  versionOf([name, region, topics, fields, approverGroup]);

export async function ownDestination(store: Store, id: string): Promise<Destination> {
  const [destination] = await destinationsOf(store, eq(destinations.id, checked(label("an id"), id)));
  if (!destination) throw notFound("destination");
  return destination;
}

export function logDestination(
  book: Book,
  caller: Caller,
  what: LogEvent<"destination.changed">["data"]["change"],
  destination: Destination,
): void {
  const { id, name, channel, host, region, topics, fields } = destination;
  const data = { change: what, id, channel, host, region, topics, fields };
  book.append(staffEvent(caller, "destination.changed", { data }, { data: { name } }));
}

/** A topic starts from the moment that it is chosen. A stream that was turned off goes on from where it stopped. */
async function startTopics(
  book: Book,
  { id, topics, streamedFrom }: Destination,
  before: readonly string[],
  streamFrom: number,
): Promise<void> {
  if (topics.includes("findings") && !before.includes("findings")) await skipOpenFindings(book.store, id);
  if (topics.includes("log") && streamedFrom === null) {
    await updateDestination(book.store, id, { streamedFrom: streamFrom, streamedTo: streamFrom });
  }
}

/** A webhook's signing secret is returned this once. */
export async function addDestination(caller: Caller, input: unknown): Promise<{ id: string; secret?: string }> {
  authorize(caller, "workspace:manage");
  const given = checked(NewDestination, input);
  const { channel, name, region, topics, fields = [...defaultFields(channel)], group: approverGroup } = given;
  const { transport } = CHANNELS[channel];
  await checkChoices(caller, channel, given);
  if (transport.by === "mail" && !outboundSettings().mail) {
    throw new Refusal(
      409,
      "no_mail_server",
      "No mail server is set. The operator can set DEEDBOOK_SMTP_URL and DEEDBOOK_MAIL_FROM.",
    );
  }
  const url = transport.by === "http" ? await checkAddress(given.url) : undefined;
  const host = isSlackApp(channel) ? checked(SlackChannel, given.slackChannel) : url?.host;
  const secret =
    transport.by === "http" && transport.signed ? `whsec_${randomBytes(32).toString("base64")}` : undefined;
  const sealed = url ? sealTarget(caller.workspace, { url: url.href, secret }) : null;
  const recipients = transport.by === "mail" ? [...new Set(given.recipients)] : [];
  const id = newId("dst");

  await change(caller, async (book) => {
    if (isSlackApp(channel)) await connectedApp(book.store);
    const choices = { name, region, topics, fields, approverGroup };
    const cursors = { cursor: book.size, findingsCursor: book.size };
    await book.store.insert(destinations).values({ id, channel, recipients, host, sealed, ...choices, ...cursors });
    const added = await ownDestination(book.store, id);
    await startTopics(book, added, [], given.fromStart ? 0 : book.size);
    logDestination(book, caller, "added", added);
  });
  return { id, secret };
}

function inWords({ name, region, topics, fields, approverGroup }: Destination): string {
  const audience = approverGroup === null ? "" : `, for the group ${approverGroup}`;
  return `It is now "${name}" in ${region}${audience}. It takes ${listed(topics)}, with ${listed(fields) || "no fields"}.`;
}

export async function editDestination(caller: Caller, id: string, input: unknown): Promise<void> {
  authorize(caller, "workspace:manage");
  const { basedOn, ...given } = checked(Choices.extend(BasedOn.shape), input);
  const { group = null, ...choices } = given;
  await change(caller, async (book) => {
    const before = await ownDestination(book.store, id);
    await refuseIfMoved(basedOn, versionOfDestination(before), () => ({
      what: inWords(before),
      by: before.changedBy,
      at: before.changedAt,
    }));
    await checkChoices(caller, before.channel, given);
    const fields = choices.fields ?? [...defaultFields(before.channel)];
    const edits = { ...choices, fields, approverGroup: group, changedBy: caller.id, changedAt: new Date(book.now) };
    await updateDestination(book.store, before.id, edits);
    const after = { ...before, ...edits };
    await startTopics(book, after, before.topics, book.size);
    if (fields.join() !== before.fields.join())
      await outdateMessages(book.store, eq(deliveries.destinationId, before.id));
    logDestination(book, caller, "edited", after);
  });
}

export async function dropDestination(book: Book, caller: Caller, destination: Destination): Promise<void> {
  const { store } = book;
  await updateDestination(store, destination.id, { removedAt: sql`now()`, sealed: null });
  await store.delete(announcedFindings).where(eq(announcedFindings.destinationId, destination.id));
  await store
    .update(deliveries)
    .set({ status: "skipped", problem: "The destination was removed." })
    .where(pendingAt(destination.id));
  logDestination(book, caller, "removed", destination);
}

export async function removeDestination(caller: Caller, id: string): Promise<void> {
  authorize(caller, "workspace:manage");
  await change(caller, async (book) => dropDestination(book, caller, await ownDestination(book.store, id)));
}

/** From now on nothing but deletion notices goes to a destination in these regions. */
export async function forbidRegions(caller: Caller, regions: readonly string[], basedOn?: string): Promise<void> {
  authorize(caller, "workspace:manage");
  const forbidden = [...new Set(checked(z.array(Region).max(100), regions))];
  await change(caller, async (book) => {
    const [row] = await book.store
      .select({ envelope: events.envelope })
      .from(events)
      .where(and(eq(events.source, "person"), eq(events.eventType, "regions.changed")))
      .orderBy(desc(events.seq))
      .limit(1);
    const last = row && parseEnvelope<"regions.changed">(row.envelope);
    const now = last?.data.forbidden ?? [];
    const what = now.length > 0 ? `The forbidden regions are now ${listed(now)}.` : "No region is forbidden now.";
    await refuseIfMoved(basedOn, versionOf(now), () => ({ what, by: last?.by, at: last?.recorded_at }));
    book.setSetting(FORBIDDEN_REGIONS, forbidden);
    book.append(staffEvent(caller, "regions.changed", { data: { forbidden } }));
  });
}
