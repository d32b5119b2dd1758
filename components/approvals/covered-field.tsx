"use client";

import { Eye } from "lucide-react";
import { type ReactNode, useState } from "react";
import { uncover } from "@/app/w/[workspace]/approvals/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import type { Json } from "@/sdk/src/contract";
import { FieldValue } from "./field-value";
import { Scroller } from "./folded";

interface CoveredFieldProps {
  id: string;
  /** Of one field, or of a long list. */
  name: string;
  place: number[];
  /** As it is shown while masked. */
  children: ReactNode;
}

export function CoveredField({ id, name, place, children }: CoveredFieldProps): ReactNode {
  const [whole, setWhole] = useState<{ name: string; value: Json }>();
  if (whole) {
    const value = <FieldValue value={whole.name === name ? whole.value : { [whole.name]: whole.value }} />;
    return (
      <div role="status">
        {JSON.stringify(whole.value).length > 400 ? <Scroller label={name}>{value}</Scroller> : value}{" "}
        <span className="text-xs text-muted">Uncovered, and logged</span>
      </div>
    );
  }
  return (
    <ActionForm
      action={() => uncover({ id, place })}
      onSuccess={setWhole}
      className="flex flex-wrap items-center gap-x-2 gap-y-1"
    >
      {children}
      <Submit variant="secondary" size="sm" aria-label={`Uncover ${name}; this is logged`}>
        <Eye aria-hidden /> Uncover
      </Submit>
    </ActionForm>
  );
}
