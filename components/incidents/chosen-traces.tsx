import { Minus, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { choose } from "@/app/w/[workspace]/incidents/actions";
import { ActionLink } from "@/components/findings/action-link";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Badge } from "@/components/ui/badge";
import { Field, Input, Select } from "@/components/ui/field";
import { Time } from "@/components/ui/time";
import { formatCount } from "@/lib/domain/words";
import type { ChosenTrace } from "@/lib/server/features/incidents/incident";

interface ChosenTracesProps {
  id: string;
  mayChoose: boolean;
  traces: ChosenTrace[];
  total: number;
}

export function ChosenTraces({ id, mayChoose, traces, total }: ChosenTracesProps): ReactNode {
  return (
    <div className="flex flex-col gap-4">
      <p className="text-sm text-muted">Add a trace that the filter misses, or leave out one that does not belong.</p>
      {mayChoose && (
        <ActionForm action={choose} resetOnSuccess className="flex flex-wrap items-end gap-2">
          <input type="hidden" name="id" value={id} />
          <Field label="Trace or action id" className="flex-1 basis-56">
            <Input name="trace" required autoComplete="off" />
          </Field>
          <Submit name="choice" value="added" variant="secondary" className="">
            <Plus aria-hidden />
            Add it
          </Submit>
          <Submit name="choice" value="removed" variant="secondary" className="">
            <Minus aria-hidden />
            Leave it out
          </Submit>
        </ActionForm>
      )}
      {traces.length > 0 && (
        <ul aria-label="Chosen traces" className="card divide-y text-sm">
          {traces.map(({ id: trace, choice, action }) => (
            <li key={trace} className="flex min-h-10 flex-wrap items-center gap-x-3 px-3 py-1.5">
              <Badge icon={choice === "added" ? Plus : Minus}>{choice === "added" ? "Added" : "Left out"}</Badge>
              <span className="min-w-0 flex-1 basis-48">
                <ActionLink action={action} />
              </span>
              <span className="text-muted">
                <Time at={action.at} />
              </span>
              {mayChoose && (
                <ActionForm action={choose}>
                  <input type="hidden" name="id" value={id} />
                  <input type="hidden" name="trace" value={trace} />
                  <Submit name="choice" value="filter" variant="ghost" size="sm">
                    Take back
                  </Submit>
                </ActionForm>
              )}
            </li>
          ))}
        </ul>
      )}
      {total > traces.length && (
        <p className="text-sm text-muted">
          These are the latest {formatCount(traces.length)} of {formatCount(total)}.
        </p>
      )}
    </div>
  );
}

export function AddToIncident(props: { trace: string; incidents: { id: string; title: string }[] }): ReactNode {
  return (
    <ActionForm action={choose} className="card flex flex-wrap items-end gap-2 p-4 sm:p-5">
      <input type="hidden" name="trace" value={props.trace} />
      <input type="hidden" name="go" value="there" />
      <Field label="Or add this trace to an open incident" className="flex-1 basis-56">
        <Select name="id">
          {props.incidents.map(({ id, title }) => (
            <option key={id} value={id}>
              {title}
            </option>
          ))}
        </Select>
      </Field>
      <Submit name="choice" value="added" variant="secondary" className="">
        Add it
      </Submit>
    </ActionForm>
  );
}
