import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { readTime } from "@/lib/sources/statements/dates";
import { readNumber } from "@/lib/sources/statements/numbers";
import { type Answers, type CellQuestion, wordQuestion } from "@/lib/sources/statements/problems";
import { ZoneInput } from "./zone-input";

/** Each answer, named by what it would make of the value in question. */
function choicesFor({ about, value }: CellQuestion): [string, Answers][] {
  if (about === "decimalMark") {
    return (["point", "comma"] as const).map((decimalMark) => [
      `Decimal ${decimalMark}: it is ${Number(readNumber(value, decimalMark))}`,
      { decimalMark },
    ]);
  }
  const day = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });
  return (["day-first", "month-first"] as const).map((dateOrder) => [
    `${dateOrder === "day-first" ? "Day" : "Month"} first: ${day.format(readTime(value, dateOrder)?.wall)}`,
    { dateOrder },
  ]);
}

interface CellQuestionProps {
  question: CellQuestion;
  onAnswer(answers: Answers): void;
}

export function CellQuestionForm({ question, onAnswer }: CellQuestionProps): ReactNode {
  return (
    <div className="flex flex-col gap-3">
      <Notice tone="waiting" role="alert" title="One question about this file">
        {wordQuestion(question)}
      </Notice>
      {question.about === "timeZone" ? (
        <form
          className="flex flex-wrap items-end gap-2"
          action={(fields) => onAnswer({ timeZone: String(fields.get("zone")) })}
        >
          <Field label="The account's time zone">
            <ZoneInput name="zone" required />
          </Field>
          <Button type="submit" variant="primary">
            Use this zone
          </Button>
        </form>
      ) : (
        <div className="flex flex-wrap gap-2">
          {choicesFor(question).map(([label, answers]) => (
            <Button key={label} onClick={() => onAnswer(answers)}>
              {label}
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}
