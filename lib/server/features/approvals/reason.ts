import { clipped } from "@/lib/domain/words";
import { Refusal } from "@/lib/server/platform/errors";
import { redactText } from "@/sdk/src/redact/index";

/** A denial's reason reaches the agent as the log shows it. Its author must see that first, if it is not as typed. */
export function refuseIfMasked(reason: string): void {
  const { shown } = redactText(reason);
  if (shown === reason) return;
  const told = `Personal data and secrets are masked, so the agent would be told: “${clipped(shown, 400)}”`;
  throw new Refusal(400, "reason_masked", `${told} Reword it, or deny again to send it so.`);
}
