import { and, eq, ne, or } from "drizzle-orm";
import { z } from "zod";
import { destinations } from "@/db/schema/notifications";
import { slackApps, slackLinks } from "@/db/schema/slack";
import { everyWorkspace, storeOf } from "@/db/store";
import type { LogEvent } from "@/lib/domain/envelope";
import { amountIn, capAsTyped } from "@/lib/domain/notifications/chat-cap";
import { type Book, change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { checked } from "@/lib/server/platform/input";
import { stopping } from "@/lib/server/platform/stopping";
import { BasedOn, refuseIfMoved, versionOf } from "@/lib/server/platform/versions";
import type { Money } from "@/sdk/src/contract";
import { dropDestination } from "../destinations";
import { destinationsOf } from "../store";
import { outdateMessages } from "./amend";
import { connectedApp, findApp, type SlackApp, sealTokens, type Tokens } from "./app";
import { type Called, callSlack } from "./call";
import { type Link, linksIn } from "./links";
import { type SocketState, socketState } from "./socket-state";

const token = (prefix: string, rule: string) =>
  z
    .string(rule)
    .trim()
    .regex(new RegExp(`^${prefix}-[\\w-]{10,250}$`), rule);

const NewTokens = BasedOn.extend({
  appToken: token("xapp", "The app token starts with xapp-. It is under Basic Information, App-Level Tokens."),
  botToken: token("xoxb", "The bot token starts with xoxb-. It is under Install App."),
});

const tokensVersion = (app: SlackApp | undefined): string => versionOf([app?.sealed]);

function accepted<T>(which: string, { answer, failure }: Called<T>): T {
  if (failure) throw new Refusal(400, "slack_refused", `The ${which} token could not be checked. ${failure.problem}`);
  return answer;
}

/** Asks Slack whose tokens these are, and whether they work. */
async function identify({ appToken, botToken }: Tokens) {
  const [bot, app, socket] = await Promise.all([
    callSlack(botToken, stopping(), (slack) => slack.auth.test()),
    callSlack(appToken, stopping(), (slack) => slack.auth.test()),
    callSlack(appToken, stopping(), (slack) => slack.apps.connections.open()),
  ]);
  const { bot_id: botId, team_id: teamId, team } = accepted("bot", bot);
  accepted("app", socket);
  if (!botId || !teamId) throw invalid("That is not the token of a bot in a Slack workspace.");
  return { appId: app.answer?.app_id ?? null, botId, teamId, teamName: team ?? teamId };
}

function log(book: Book, caller: Caller, what: LogEvent<"slack.configured">["data"]["change"], app: SlackApp): void {
  book.append(staffEvent(caller, "slack.configured", { data: { change: what, team_id: app.teamId, cap: app.cap } }));
}

const changedNow = (book: Book, caller: Caller) => ({ changedBy: caller.id, changedAt: new Date(book.now) });

/** Connects an app, or replaces the tokens of the one that is connected. They can never be read back. */
export async function connectSlack(caller: Caller, input: unknown): Promise<void> {
  authorize(caller, "workspace:manage");
  const { basedOn, ...tokens } = checked(NewTokens, input);
  const identity = await identify(tokens);
  await change(caller, async (book) => {
    const { store, workspace } = book;
    const before = await findApp(store);
    await refuseIfMoved(basedOn, tokensVersion(before), () => ({
      what: before ? `Other tokens for ${before.teamName} have been saved.` : "Slack has been disconnected.",
      by: before?.changedBy,
      at: before?.changedAt,
    }));
    if (before && before.botId !== identity.botId) {
      const message = "These tokens are another app's, which could not update this one's messages. Disconnect first.";
      throw new Refusal(400, "another_app", message);
    }
    const isSameApp = or(eq(slackApps.botId, identity.botId), eq(slackApps.appId, identity.appId ?? ""));
    const [elsewhere] = await store
      .select({ botId: slackApps.botId })
      .from(everyWorkspace(slackApps))
      .where(and(isSameApp, ne(slackApps.workspaceId, workspace.id)));
    if (elsewhere) throw new Refusal(400, "app_in_use", "This app serves another workspace. Make one for each.");

    const values = { ...identity, sealed: sealTokens(workspace, tokens), ...changedNow(book, caller) };
    if (before) await store.update(slackApps).set(values);
    else await store.insert(slackApps).values({ ...values, cap: [] });
    log(book, caller, before ? "tokens_replaced" : "connected", await connectedApp(store));
  });
}

/** Forgets the tokens, and with them the app's channels and everyone's link. */
export async function disconnectSlack(caller: Caller): Promise<void> {
  authorize(caller, "workspace:manage");
  await change(caller, async (book) => {
    const { store } = book;
    const app = await connectedApp(store);
    for (const destination of await destinationsOf(store, eq(destinations.channel, "slack_app"))) {
      await dropDestination(book, caller, destination);
    }
    await store.delete(slackLinks);
    await store.delete(slackApps);
    log(book, caller, "disconnected", app);
  });
}

function capIn(amounts: readonly string[]): Money[] {
  const cap = amounts.map((typed) => {
    const most = amountIn(typed);
    if (!most) throw invalid(`"${typed}" is not an amount. Write it like 1500.00 USD, with no comma in the number.`);
    return most;
  });
  if (new Set(cap.map(({ currency }) => currency)).size < cap.length) throw invalid("Give each currency only once.");
  return cap;
}

/** `amounts` are such as `500 USD`. With none, there is no cap. Messages that wait gain or lose their buttons. */
export async function capChat(caller: Caller, amounts: readonly string[], basedOn?: string): Promise<void> {
  authorize(caller, "workspace:manage");
  const cap = capIn(checked(z.array(z.string().max(60)).max(50), amounts));
  await change(caller, async (book) => {
    const app = await connectedApp(book.store);
    await refuseIfMoved(basedOn, versionOf(app.cap), () => ({
      what: app.cap.length > 0 ? `The cap is now ${capAsTyped(app.cap)}.` : "There is no cap now.",
      by: app.changedBy,
      at: app.changedAt,
    }));
    await book.store.update(slackApps).set({ cap, ...changedNow(book, caller) });
    await outdateMessages(book.store);
    log(book, caller, "cap_set", { ...app, cap });
  });
}

export interface SlackStatus {
  tokensVersion: string;
  app?: { teamName: string; socket: SocketState; cap: string; capVersion: string; links: Link[] };
}

export async function slackStatus(caller: Caller): Promise<SlackStatus> {
  authorize(caller, "workspace:manage");
  const store = storeOf(caller.workspace);
  const [app, links] = await Promise.all([findApp(store), linksIn(store)]);
  return {
    tokensVersion: tokensVersion(app),
    app: app && {
      teamName: app.teamName,
      socket: await socketState(caller.workspace, app),
      cap: capAsTyped(app.cap),
      capVersion: versionOf(app.cap),
      links,
    },
  };
}
