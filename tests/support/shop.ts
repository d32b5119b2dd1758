import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { caseJson, caseLines } from "./cases";
import { newWorkspace } from "./people";

/** Gives a workspace, by default a new one, the worked catalogue. */
export async function shopWithTools(team = undefined) {
  const shop = team ?? (await newWorkspace());
  await applyCatalogue(shop.operator, caseJson("tools.json"));
  return shop;
}

/** The same, with the worked stories in its log. */
export async function shopWithStories(team = undefined) {
  const shop = await shopWithTools(team);
  await recordEvents(shop.operator, caseLines("stories.jsonl"));
  return shop;
}

export const refundCall = (payment_id: string, amount: number) => ({
  tool: "payments",
  operation: "create_refund",
  input: { payment_id, amount, currency: "USD" },
});
