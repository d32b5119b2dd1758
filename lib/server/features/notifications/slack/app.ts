import { slackApps } from "@/db/schema/slack";
import type { Store } from "@/db/store";
import { openEvidence, sealEvidence } from "@/lib/server/core/log/evidence";
import type { Workspace } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";

export type SlackApp = typeof slackApps.$inferSelect;

export interface Tokens {
  /** Opens sockets. */
  appToken: string;
  /** Posts messages and opens dialogs. */
  botToken: string;
}

export const sealTokens = (workspace: Workspace, tokens: Tokens): Buffer =>
  sealEvidence(workspace, JSON.stringify(tokens));

export const tokensOf = (workspace: Workspace, { sealed }: SlackApp): Tokens =>
  JSON.parse(openEvidence(workspace, sealed)) as Tokens;

export const findApp = async (store: Store): Promise<SlackApp | undefined> => (await store.select().from(slackApps))[0];

export async function connectedApp(store: Store): Promise<SlackApp> {
  const app = await findApp(store);
  if (app) return app;
  throw new Refusal(409, "no_slack_app", "No Slack app is connected. An admin can connect one under Settings, Slack.");
}
