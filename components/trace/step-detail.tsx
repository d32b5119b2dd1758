import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { FieldChanges } from "@/components/approvals/field-changes";
import { FieldValue } from "@/components/approvals/field-value";
import { Button } from "@/components/ui/button";
import { CopyId } from "@/components/ui/copy";
import { Fact, Facts } from "@/components/ui/facts";
import { Time } from "@/components/ui/time";
import type { Particular } from "@/lib/domain/picture/figure";
import type { PictureStep } from "@/lib/domain/picture/picture";
import { plural } from "@/lib/domain/words";
import { OpenRawEvent } from "./raw-events";
import { Said } from "./sentence-line";

function Value({ value, as }: Particular): ReactNode {
  if (as === "id") return <CopyId id={value} length={36} />;
  if (as === "time") return <Time at={value} />;
  return as === "field" ? <FieldValue value={value} /> : value;
}

function Particulars({ particulars = [] }: Pick<PictureStep, "particulars">): ReactNode {
  return particulars.map((one) => (
    <Fact key={`${one.as} ${one.label}`} label={one.label}>
      <Value {...one} />
    </Fact>
  ));
}

interface StepDetailProps {
  step: PictureStep;
  largeSeq?: number;
  onClose(): void;
}

export function StepDetail({ step, largeSeq, onClose }: StepDetailProps): ReactNode {
  const { label, note, sentences, says = [], leftOut, changes = [], particulars = [] } = step;
  const input = particulars.filter(({ as }) => as === "field");
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    panel.current?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <section
      ref={panel}
      aria-label="The chosen step"
      onKeyDown={({ key }) => key === "Escape" && onClose()}
      className="mx-3 mb-4 animate-appear scroll-mt-16 scroll-mb-4 rounded-md border bg-page p-3 sm:mx-5 sm:p-4 print:hidden"
    >
      <div className="mb-2 flex items-start justify-between gap-3">
        <h4 className="font-semibold wrap-anywhere">
          {label} <span className="font-normal text-muted">{note}</span>
        </h4>
        <Button variant="ghost" size="sm" aria-label="Close the step" className="-m-1" onClick={onClose}>
          <X aria-hidden />
        </Button>
      </div>
      <div className="grid items-start gap-x-10 gap-y-4 @3xl:grid-cols-[minmax(0,4fr)_minmax(0,3fr)]">
        <div className="flex flex-col gap-2 text-sm">
          {sentences.map((sentence) => (
            <div key={sentence.seqs[0]} className="flex items-start gap-x-3">
              {sentence.at && (
                <span className="text-xs/5 text-muted">
                  <Time at={sentence.at} format="clock" />
                </span>
              )}
              <Said sentence={sentence} />
            </div>
          ))}
          {leftOut > 0 && <p className="text-muted">The story has {plural(leftOut, "more step")} between these.</p>}
          {says.length > 0 && <p className="wrap-anywhere">{says.join(" ")}</p>}
          {changes.length > 0 && <FieldChanges changes={changes} />}
          {input.length > 0 && (
            <div className="mt-1">
              <h5 className="caption mb-1.5">Input</h5>
              <Facts className="items-baseline">
                <Particulars particulars={input} />
              </Facts>
            </div>
          )}
          {sentences.length + says.length === 0 && <p className="text-muted">Nothing more is on record.</p>}
        </div>
        <Facts className="items-baseline">
          <Fact label="Not loaded">
            {largeSeq !== undefined && step.column === "intent" && (
              <OpenRawEvent seq={largeSeq}>Open its event with the large payload</OpenRawEvent>
            )}
          </Fact>
          <Particulars particulars={particulars.filter((one) => !input.includes(one))} />
        </Facts>
      </div>
    </section>
  );
}

/** On paper no step can be opened, so their fields and ids follow the picture. Their sentences are in the story. */
export function PrintedParticulars({ steps }: { steps: PictureStep[] }): ReactNode {
  return (
    <div className="hidden columns-2 gap-8 px-5 pb-2 print:block">
      {steps.map(
        ({ id, label, particulars = [], changes = [] }) =>
          particulars.length > 0 && (
            <div key={id} className="break-inside-avoid pb-3">
              <h4 className="caption mb-1">{label}</h4>
              {changes.length > 0 && <FieldChanges changes={changes} />}
              <Facts className="gap-y-0.5! text-xs!">
                <Particulars particulars={particulars} />
              </Facts>
            </div>
          ),
      )}
    </div>
  );
}
