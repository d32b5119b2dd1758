"use client";

import { Eye } from "lucide-react";
import { type ReactNode, useState } from "react";
import { uncover } from "@/app/w/[workspace]/approvals/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import type { InputField } from "@/lib/domain/input-fields";
import type { Json } from "@/sdk/src/contract";
import { FieldValue } from "./field-value";

export function CoveredField({ id, field }: { id: string; field: InputField }): ReactNode {
  const [whole, setWhole] = useState<{ name: string; value: Json }>();
  if (whole) {
    return (
      <span role="status">
        <FieldValue value={whole.name === field.name ? whole.value : { [whole.name]: whole.value }} />
        <span className="ml-2 text-xs text-muted">Uncovered, and logged</span>
      </span>
    );
  }
  return (
    <ActionForm
      action={() => uncover({ id, place: field.place })}
      onSuccess={setWhole}
      className="flex flex-wrap items-center gap-x-2"
    >
      <FieldValue value={field.value} />
      <Submit variant="secondary" size="sm" aria-label={`Uncover ${field.name}; this is logged`}>
        <Eye aria-hidden /> Uncover
      </Submit>
    </ActionForm>
  );
}
