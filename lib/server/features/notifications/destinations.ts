import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Sql } from "@/db/client";
import type { LogEvent } from "@/lib/domain/envelope";
import { CHANNELS, DEFAULT_FIELDS, isForbidden, OUTBOUND_FIELDS, TOPICS } from "@/lib/domain/notifications/destination";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid, isRefusal, notFound, Refusal } from "@/lib/server/platform/errors";
import { checked, Email, label } from "@/lib/server/platform/input";
import { newId } from "@/lib/server/platform/keys";
import { allowedAddresses } from "./addresses";
import { markAnnounced } from "./plan-findings";
import { outboundSettings } from "./settings";
import { type Destination, FORBIDDEN_REGIONS, forbiddenRegions, sealTarget } from "./store";

const REGION_RULE = "State the region in letters, digits and hyphens, such as eu or us-east-1.";

const Region = z
  .string(REGION_RULE)
  .trim()
  .toLowerCase()
  .regex(/^[a-z\d][a-z\d-]{0,39}$/, REGION_RULE);

/** What can be changed later. The address cannot: what was sent to one receiver must stay on that receiver's record. */
const Choices = z.object({
  name: label("the destination's name"),
  region: Region,
  topics: z.array(z.enum(TOPICS), "Choose at least one thing to send.").min(1, "Choose at least one thing to send."),
  fields: z.array(z.enum(OUTBOUND_FIELDS)).default([...DEFAULT_FIELDS]),
  group: label("the group's name").optional(),
});

const NewDestination = Choices.extend({
  channel: z.enum(CHANNELS),
  url: z
    .url({ protocol: /^https?$/, error: "Give the full address, starting with https://." })
    .max(2000)
    .optional(),
  recipients: z.array(Email).max(50).default([]),
  /** Streams the log from its first event, not from now. */
  fromStart: z.boolean().default(false),
});

async function checkChoices(
  caller: Caller,
  channel: string,
  { region, topics }: z.output<typeof Choices>,
): Promise<void> {
  if (topics.includes("log") && channel !== "webhook") throw invalid("Only a webhook can take the whole log.");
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

export async function ownDestination(db: Sql, caller: Caller, id: string): Promise<Destination> {
  const [destination] = await db<Destination[]>`
    select * from destinations
    where workspace_id = ${caller.workspace.id} and id = ${checked(label("an id"), id)} and removed_at is null`;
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
  { id, topics }: Destination,
  before: readonly string[],
  streamFrom: number,
): Promise<void> {
  if (topics.includes("findings") && !before.includes("findings"))
    await markAnnounced(book.tx, { id, workspaceId: book.workspace.id });
  if (!topics.includes("log")) return;
  await book.tx`update destinations set streamed_from = ${streamFrom}, streamed_to = ${streamFrom} where id = ${id} and streamed_from is null`;
}

/** A webhook's signing secret is returned this once. */
export async function addDestination(caller: Caller, input: unknown): Promise<{ id: string; secret?: string }> {
  authorize(caller, "workspace:manage");
  const given = checked(NewDestination, input);
  const { channel, name, region, topics, fields, group = null } = given;
  await checkChoices(caller, channel, given);
  if (channel === "email" && !outboundSettings().mail) {
    throw new Refusal(
      409,
      "no_mail_server",
      "No mail server is set. The operator can set DEEDBOOK_SMTP_URL and DEEDBOOK_MAIL_FROM.",
    );
  }
  const url = channel === "email" ? undefined : await checkAddress(given.url);
  const secret = channel === "webhook" ? `whsec_${randomBytes(32).toString("base64")}` : undefined;
  const sealed = url ? sealTarget(caller.workspace, { url: url.href, secret }) : null;
  const recipients = url ? [] : [...new Set(given.recipients)];
  const id = newId("dst");

  await change(caller, async (book) => {
    const [added] = await book.tx<[Destination]>`
      insert into destinations (id, workspace_id, channel, name, region, topics, fields, approver_group, recipients, host,
                                sealed, cursor, findings_cursor)
      values (${id}, ${caller.workspace.id}, ${channel}, ${name}, ${region}, ${topics}::text[], ${fields}::text[], ${group},
              ${recipients}::text[], ${url?.host ?? null}, ${sealed}, ${book.size}, ${book.size})
      returning *`;
    await startTopics(book, added, [], given.fromStart ? 0 : book.size);
    logDestination(book, caller, "added", added);
  });
  return { id, secret };
}

export async function editDestination(caller: Caller, id: string, input: unknown): Promise<void> {
  authorize(caller, "workspace:manage");
  const choices = checked(Choices, input);
  const { name, region, topics, fields, group = null } = choices;
  await change(caller, async (book) => {
    const before = await ownDestination(book.tx, caller, id);
    await checkChoices(caller, before.channel, choices);
    const [after] = await book.tx<[Destination]>`
      update destinations
      set name = ${name}, region = ${region}, topics = ${topics}::text[], fields = ${fields}::text[], approver_group = ${group}
      where id = ${before.id} returning *`;
    await startTopics(book, after, before.topics, book.size);
    logDestination(book, caller, "edited", after);
  });
}

export async function removeDestination(caller: Caller, id: string): Promise<void> {
  authorize(caller, "workspace:manage");
  await change(caller, async (book) => {
    const destination = await ownDestination(book.tx, caller, id);
    await book.tx`update destinations set removed_at = now(), sealed = null where id = ${destination.id}`;
    await book.tx`delete from announced_findings where destination_id = ${destination.id}`;
    await book.tx`
      update deliveries set status = 'skipped', problem = 'The destination was removed.'
      where destination_id = ${destination.id} and status = 'pending'`;
    logDestination(book, caller, "removed", destination);
  });
}

/** From now on nothing but deletion notices goes to a destination in these regions. */
export async function forbidRegions(caller: Caller, regions: readonly string[]): Promise<void> {
  authorize(caller, "workspace:manage");
  const forbidden = [...new Set(checked(z.array(Region).max(100), regions))];
  await change(caller, (book) => {
    book.setSetting(FORBIDDEN_REGIONS, forbidden);
    book.append(staffEvent(caller, "regions.changed", { data: { forbidden } }));
  });
}
