"use client";

import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { startExport } from "@/app/w/[workspace]/audit/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Choice, Field, Input } from "@/components/ui/field";
import { Anchor } from "@/components/ui/link";
import { here } from "@/components/ui/navigation";
import { plural } from "@/lib/domain/words";

const SCOPES = { everything: "Everything", period: "A period", trace: "One trace" };
type Scope = keyof typeof SCOPES;

function ScopeFields(): ReactNode {
  const [scope, choose] = useState<Scope>("everything");
  return (
    <>
      <fieldset className="flex flex-wrap gap-x-5">
        <legend className="mb-1 text-sm font-semibold">What to export</legend>
        {(Object.keys(SCOPES) as Scope[]).map((one) => (
          <Choice
            key={one}
            type="radio"
            name="scope"
            label={SCOPES[one]}
            checked={scope === one}
            onChange={() => choose(one)}
          />
        ))}
      </fieldset>
      {scope === "period" && (
        <div className="grid grid-cols-2 gap-3">
          <Field label="First day (UTC)">
            <Input type="date" name="from" required />
          </Field>
          <Field label="Last day (UTC)">
            <Input type="date" name="to" required />
          </Field>
        </div>
      )}
      {scope === "trace" && (
        <Field label="Trace or action id">
          <Input name="trace" required autoComplete="off" />
        </Field>
      )}
    </>
  );
}

/** Logs an export, then downloads it. Given a trace, it offers no other scope. */
export function ExportForm({ trace }: { trace?: string }): ReactNode {
  return (
    <ActionForm
      action={startExport}
      onSuccess={({ href }) => window.location.assign(here(href))}
      success={({ events, href }) => (
        <>
          Logged, with {plural(events, "event")}. If the download has not begun,{" "}
          <Anchor href={href} download className="link">
            fetch it
          </Anchor>{" "}
          within five minutes.
        </>
      )}
    >
      {trace ? <input type="hidden" name="trace" value={trace} /> : <ScopeFields />}
      <Field label="Reason" hint="It goes in the log, beside your name.">
        <Input name="reason" required maxLength={1000} autoComplete="off" />
      </Field>
      <Submit>
        <Download aria-hidden />
        Export with proofs
      </Submit>
    </ActionForm>
  );
}
