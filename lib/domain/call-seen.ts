import type { JsonObject, Money } from "@/sdk/src/contract";
import type { Redacted } from "@/sdk/src/redact/index";
import type { Tool } from "./catalogue";
import type { Detail } from "./envelope";
import type { CallSeen } from "./rules";

const TOLD = ["customer_id", "tenant_id", "conversation_id", "on_behalf_of", "metadata"] as const;

/** What a proposal said besides its input, which rules read as `call`. */
export type Told = Redacted<Pick<CallSeen, (typeof TOLD)[number] | "target">>;

/** `evidence` holds the originals of the fields that `detail` does not show whole. */
export function toldIn(detail: Detail | null | undefined, evidence: JsonObject = {}): Told {
  const [shown, whole]: [JsonObject, JsonObject] = [{}, {}];
  for (const field of [...TOLD, "target"] as const) {
    const value = detail?.[field];
    if (value === undefined) continue;
    shown[field] = value;
    whole[field] = evidence[field] ?? value;
  }
  return { shown, whole };
}

/** What the catalogue works out from the input is worked out afresh, from the original and from what is shown of it. */
export function seenOf(
  tool: Tool | undefined,
  named: Pick<CallSeen, "tool" | "operation">,
  input: Redacted,
  told: Told,
  amount?: Money,
): Redacted<CallSeen> {
  function side(name: keyof Redacted): CallSeen {
    const call = { input: input[name] };
    const own = { tool: named.tool, operation: named.operation, amount, ...told[name] };
    if (tool?.entry.target) own.target = tool.target(call) ?? own.target;
    if (tool?.entry.amount) own.amount = tool.amount({ input: input.whole }) ?? amount;
    const customer = tool?.customer({ input: input.shown });
    if (customer !== undefined && (own.customer_id ?? customer) === customer) own.customer_id = tool?.customer(call);
    return own;
  }
  return { whole: side("whole"), shown: side("shown") };
}
