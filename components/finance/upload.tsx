"use client";

import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "@/components/ui/button";
import { Choice, Field, Input, Select } from "@/components/ui/field";
import { FormFailure } from "@/components/ui/form-failure";
import { useRouter } from "@/components/ui/navigation";
import type { Answers, Question } from "@/lib/sources/statements/problems";
import { CellQuestionForm } from "./cell-question";
import { financeLinks } from "./links";
import { MappingForm } from "./mapping-form";
import { type Progress, sendStatement, type UploadMessage } from "./send-statement";
import { ZoneInput } from "./zone-input";

function ProgressBar({ stage, share }: Progress): ReactNode {
  return (
    <div className="flex flex-1 basis-56 items-center gap-3 text-sm">
      <progress aria-label={stage} value={share || undefined} className="h-2 w-full max-w-64 accent-accent" />
      <span role="status" className="whitespace-nowrap text-muted">
        {stage}…
      </span>
    </div>
  );
}

/** The file stays in the browser and is sent again with each answer, so the server never has to keep it. */
export function StatementUpload({ accounts }: { accounts: string[] }): ReactNode {
  const router = useRouter();
  const asking = useRef<HTMLDivElement>(null);
  const [sent, setSent] = useState<{ fields: FormData; answers: Answers }>();
  const [progress, setProgress] = useState<Progress>();
  const [error, setError] = useState<UploadMessage["error"]>();
  // A question outlives a refusal of its answer, so that what was chosen can be mended.
  const [question, setQuestion] = useState<Question>();

  useEffect(() => {
    if (question) asking.current?.focus();
  }, [question]);

  async function send(fields: FormData, given: Answers = {}): Promise<void> {
    if (progress) return;
    const text = (name: string): string | undefined => String(fields.get(name) ?? "").trim() || undefined;
    const askMapping = fields.has("askMapping") && !given.mapping;
    const options = {
      account: text("account"),
      from: text("from"),
      to: text("to"),
      timeZone: text("timeZone"),
      askMapping,
      ...given,
    };
    setSent({ fields, answers: given });
    setProgress({ stage: "Uploading", share: 0 });
    const reply = await sendStatement(fields.get("file") as File, options, setProgress);
    setError(reply.error?.question ? undefined : reply.error);
    if (reply.error?.question || Object.keys(given).length === 0) setQuestion(reply.error?.question);
    if (reply.runId) router.push(financeLinks.run(reply.runId));
    else setProgress(undefined);
  }

  const answer = (more: Answers): unknown => sent && send(sent.fields, { ...sent.answers, ...more });

  return (
    <div className="card flex flex-col gap-4 p-4">
      <form
        onChange={() => {
          setError(undefined);
          setQuestion(undefined);
        }}
        // As in `ActionForm`: `action` replays a submission made before the script loaded.
        action={(fields) => void send(fields)}
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          send(new FormData(event.currentTarget));
        }}
      >
        <Field
          label="Statement"
          hint="CSV or XLSX from Stripe, Adyen, PayPal or any other provider. The file is deleted once it is read."
        >
          <input
            type="file"
            name="file"
            required
            accept=".csv,.tsv,.txt,.xlsx"
            className="w-full cursor-pointer rounded-md border border-dashed border-line-strong p-4 text-sm text-muted file:mr-3 file:min-h-8 file:rounded-md file:border file:border-line-strong file:bg-surface file:px-3 file:text-ink hover:bg-sunken"
          />
        </Field>
        {accounts.length > 1 && (
          <Field label="Provider account" className="max-w-xs">
            <Select name="account" required defaultValue="">
              <option value="">Choose</option>
              {accounts.map((account) => (
                <option key={account}>{account}</option>
              ))}
            </Select>
          </Field>
        )}
        <div className="grid max-w-2xl grid-cols-2 gap-3 sm:grid-cols-3">
          <Field label="From" hint="If empty, the file's first day">
            <Input type="date" name="from" />
          </Field>
          <Field label="To" hint="If empty, its last day">
            <Input type="date" name="to" />
          </Field>
          <Field label="Time zone" hint="If empty, the file's own, else UTC" className="col-span-2 sm:col-span-1">
            <ZoneInput name="timeZone" />
          </Field>
        </div>
        <div className="flex flex-wrap items-center gap-x-5 gap-y-3">
          <Button type="submit" variant={question ? "secondary" : "primary"} aria-busy={progress !== undefined}>
            Show a dry run
          </Button>
          <Choice name="askMapping" label="Choose the columns myself" />
          {progress && <ProgressBar {...progress} />}
        </div>
      </form>
      {question && (
        <div ref={asking} tabIndex={-1} className="border-t pt-4 outline-none">
          {question.about === "mapping" ? (
            <MappingForm question={question} onAnswer={answer} />
          ) : (
            <CellQuestionForm question={question} onAnswer={answer} />
          )}
        </div>
      )}
      {error && <FormFailure key={error.message} failure={{ error: error.message, code: "unreadable_file" }} />}
    </div>
  );
}
