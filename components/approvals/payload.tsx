import type { ReactNode } from "react";
import { Fact, Facts } from "@/components/ui/facts";
import { foldLists, type InputField, type PayloadRow } from "@/lib/domain/input-fields";
import { clipped, formatCount, listed, plural } from "@/lib/domain/words";
import type { Card } from "@/lib/server/features/approvals/card";
import { CoveredField } from "./covered-field";
import { FieldValue, valueText } from "./field-value";
import { Folded, Rest } from "./folded";

const MOST_ROWS = 16;
const FIRST_OF_LIST = 3;
const LONGEST_VALUE = 400;

export const unitIn = ({ moneyFields }: Card, name: string) =>
  Object.hasOwn(moneyFields, name) ? moneyFields[name] : undefined;

/** A list's fields, a line each, named from the list down. */
const linesOf = (fields: InputField[], list: string): string =>
  fields.map(({ name, value }) => `${name.replace(`${list}.`, "")}: ${valueText(value)}`).join("\n");

function RowValue({ row: { name, length, fields }, card }: { row: PayloadRow; card: Card }): ReactNode {
  const [{ value }] = fields;
  if (length !== undefined) {
    return (
      <div className="w-full">
        <p className="font-semibold">{plural(length, "item")}</p>
        <FieldValue value={clipped(linesOf(fields.slice(0, FIRST_OF_LIST), name), LONGEST_VALUE)} />
        <Rest summary={`All ${formatCount(length)}`}>
          <FieldValue value={linesOf(fields, name)} />
        </Rest>
      </div>
    );
  }
  if (typeof value !== "string" || value.length <= LONGEST_VALUE)
    return <FieldValue value={value} unit={unitIn(card, name)} />;
  return (
    <Folded text={value} length={LONGEST_VALUE}>
      {(start) => <FieldValue value={start} />}
    </Folded>
  );
}

function Rows({ rows, card }: { rows: PayloadRow[]; card: Card }): ReactNode {
  const mayUncover = !card.cannotDecide && !card.cannotApprove && card.action.state === "awaiting_approval";
  return rows.map((row) => (
    <Fact key={row.place.join()} label={row.name}>
      {mayUncover && row.fields.some(({ covered }) => covered) ? (
        <CoveredField id={card.action.action_id} name={row.name} place={row.place}>
          <RowValue row={row} card={card} />
        </CoveredField>
      ) : (
        <RowValue row={row} card={card} />
      )}
    </Fact>
  ));
}

/** Every field that an approval binds. */
export function Payload({ card }: { card: Card }): ReactNode {
  const rows = foldLists(card.fields.filter(({ hashed }) => hashed));
  const rest = rows.slice(MOST_ROWS);
  const unhashed = foldLists(card.fields.filter(({ hashed }) => !hashed)).map(({ name }) => name);
  return (
    <>
      <Facts className="items-baseline">
        <Fact label="tool">
          <FieldValue value={card.tool} />
        </Fact>
        <Rows rows={rows.slice(0, MOST_ROWS)} card={card} />
      </Facts>
      {rest.length > 0 && (
        <Rest summary={plural(rest.length, "more field")}>
          <Facts className="items-baseline">
            <Rows rows={rest} card={card} />
          </Facts>
        </Rest>
      )}
      {unhashed.length > 0 && (
        <p className="mt-2 text-xs text-muted wrap-anywhere">
          Outside the hash, and free to change: {listed(unhashed)}.
        </p>
      )}
    </>
  );
}
