import type { ReactNode } from "react";
import { saveAccountNames } from "@/app/w/[workspace]/finance/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Disclosure } from "@/components/ui/disclosure";
import { Field, Input } from "@/components/ui/field";
import { Money } from "@/components/ui/money";
import { Table } from "@/components/ui/table";
import { currenciesOf, valuesOf } from "@/lib/domain/ledger/figures";
import type { JournalLine } from "@/lib/domain/ledger/journal";
import type { Names } from "@/lib/server/features/finance/journal";

/** The journal summed by account, with debits and credits that must come to the same in each currency. */
export function TrialBalance({ lines, names }: { lines: JournalLine[]; names: Names }): ReactNode {
  function sides(currency: string, account?: string): ReactNode {
    const own = lines.filter(
      (line) => line.currency === currency && (account ?? line.ledgerAccount) === line.ledgerAccount,
    );
    return (["debit", "credit"] as const).map((side) => {
      const minor = own.reduce((sum, line) => sum + (line[side]?.minor ?? 0), 0);
      return (
        <td key={side} className="numeric">
          <Money amount={minor === 0 ? null : { minor, currency }} />
        </td>
      );
    });
  }
  return (
    <Table label="Journal">
      <thead>
        <tr>
          <th>Account</th>
          <th className="numeric">Debits</th>
          <th className="numeric">Credits</th>
        </tr>
      </thead>
      {currenciesOf(lines).map((currency) => (
        <tbody key={currency}>
          {valuesOf(
            lines.filter((line) => line.currency === currency),
            "ledgerAccount",
          ).map((account) => (
            <tr key={account}>
              <th scope="row">{names[account] ?? account}</th>
              {sides(currency, account)}
            </tr>
          ))}
          <tr className="bg-sunken font-semibold">
            <th scope="row" className="font-semibold">
              Total, {currency}
            </th>
            {sides(currency)}
          </tr>
        </tbody>
      ))}
    </Table>
  );
}

export function AccountNames({
  lines,
  names,
  version,
}: {
  lines: JournalLine[];
  names: Names;
  version: string;
}): ReactNode {
  return (
    <Disclosure summary="Name these accounts as your accounting system does" className="mt-3">
      <ActionForm
        action={saveAccountNames}
        basedOn={version}
        success="Saved."
        className="card grid gap-3 p-4 sm:grid-cols-2"
      >
        {valuesOf(lines, "ledgerAccount").map((account) => (
          <Field key={account} label={account}>
            <Input name="names[]" defaultValue={names[account]} placeholder={account} autoComplete="off" />
            <input type="hidden" name="accounts[]" value={account} />
          </Field>
        ))}
        <Submit variant="secondary" className="col-span-full justify-self-start">
          Save the names
        </Submit>
      </ActionForm>
    </Disclosure>
  );
}
