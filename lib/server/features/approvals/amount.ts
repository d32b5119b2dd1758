import { sameMoney } from "@/lib/domain/action";
import type { Catalogue, ToolEntry } from "@/lib/domain/catalogue";
import { fieldsOf, ofType, proposalIn } from "@/lib/domain/envelope";
import { countingOf, type MoneyUnit, moneyFieldsOf } from "@/lib/domain/money-fields";
import type { LoadedAction } from "@/lib/server/core/log/read";
import type { Caller } from "@/lib/server/platform/caller";
import type { Money } from "@/sdk/src/contract";
import { catalogueAt } from "../catalogue/catalogue";

/** Where a request's amount comes from. */
export interface AmountSource {
  /** The catalogue read its amount from the call. Otherwise any amount is only what the agent said. */
  expectsAmount: boolean;
  /** The agent gave one amount, and the catalogue has since read another from the input. */
  disputed?: { said: Money; read: Money };
  /** The input fields that hold the amount, by name. */
  moneyFields: Record<string, MoneyUnit>;
}

async function entryAt(
  caller: Caller,
  inForce: Catalogue,
  { action }: LoadedAction,
  version = 0,
): Promise<ToolEntry | undefined> {
  const { tools } = version === inForce.version ? inForce.source : await catalogueAt(caller, version);
  const own = tools.filter(({ tool }) => tool === action.tool);
  return own.find(({ operation }) => operation === action.operation) ?? own.find(({ operation }) => !operation);
}

/** It goes by the entry that classified the call, since the one in force may never have seen it. */
export async function amountSourceOf(caller: Caller, inForce: Catalogue, loaded: LoadedAction): Promise<AmountSource> {
  const { action, events } = loaded;
  const { amount } = action;
  const proposal = proposalIn(events);
  const later = events.find(ofType("action.classified"))?.envelope;
  const reading = proposal?.envelope.kind === undefined ? later : fieldsOf(proposal.envelope);
  const entry = await entryAt(caller, inForce, loaded, reading?.catalogue_version);
  if (entry?.amount && (reading?.amount ? sameMoney(reading.amount, amount) : !amount)) {
    const unit = amount && { currency: amount.currency, counts: countingOf(entry) };
    return {
      expectsAmount: true,
      disputed: amount && later?.said_amount && { said: later.said_amount, read: amount },
      moneyFields: unit ? Object.fromEntries(moneyFieldsOf(entry).map((name) => [name, unit])) : {},
    };
  }
  const read = inForce.find(action.tool ?? "", action.operation)?.amount({ input: proposal?.detail?.input });
  const disputed = amount && read && !sameMoney(amount, read) ? { said: amount, read } : undefined;
  return { expectsAmount: false, disputed, moneyFields: {} };
}
