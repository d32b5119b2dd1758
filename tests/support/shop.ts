import { recordEvents } from "@/lib/server/record/record";
import { applyCatalogue } from "@/lib/server/tools";
import { caseJson, caseLines } from "./cases";
import { newWorkspace } from "./people";

/** Fills a workspace with the worked catalogue and stories. */
export async function shopWithStories(team = undefined) {
  const shop = team ?? (await newWorkspace());
  await applyCatalogue(shop.operator, caseJson("tools.json"));
  await recordEvents(shop.operator, caseLines("stories.jsonl"));
  return shop;
}

export const refundCall = (payment_id: string, amount: number) => ({
  tool: "payments",
  operation: "create_refund",
  input: { payment_id, amount, currency: "USD" },
});
