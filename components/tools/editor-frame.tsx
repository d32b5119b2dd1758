import { ArrowDown } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { ActionResult } from "@/app/action";
import { check, save, tryOut } from "@/app/w/[workspace]/tools/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { buttonClass } from "@/components/ui/button";
import { Choice, Select } from "@/components/ui/field";
import { attempt } from "@/components/ui/form-failure";
import { Anchor } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { useHoldPage } from "@/components/ui/page-hold";
import type { Problem } from "@/lib/domain/catalogue";
import type { Difference } from "@/lib/domain/catalogue-changes";
import type { Edit } from "@/lib/domain/catalogue-edits";
import type { Trial } from "@/lib/domain/trial/report";
import { Differences } from "./differences";
import { optionsOf, Problems } from "./inputs";
import { TrialReport } from "./trial-report";

const QUIET_MS = 400;

/** The server's objections to an edit, asked for when typing pauses. */
function useProblems(edit: string, isWanted: boolean): Problem[] {
  const [found, setFound] = useState<{ edit: string; problems: Problem[] }>();
  useEffect(() => {
    if (!isWanted) return;
    const timer = setTimeout(async () => {
      const { data } = await attempt(() => check({ edit }));
      setFound(data && { edit, problems: data });
    }, QUIET_MS);
    return () => clearTimeout(timer);
  }, [edit, isWanted]);
  return found?.edit === edit ? found.problems : [];
}

interface EditorFrameProps {
  edit: Edit;
  /** What saving would change. */
  differences: Difference[];
  /** What someone else saved while this draft was open, and the draft has taken in. */
  meanwhile?: Difference[];
  /** The catalogue's. The draft takes in each newer one, so a save is always based on the one on show. */
  version: number;
  mayEdit: boolean;
  /** What is in force has a fault already. */
  isFaulty?: boolean;
  children: (problems: Problem[]) => ReactNode;
}

/** The form around an entry or a limit: its fields on one side, and on the other what saving them would do. */
export function EditorFrame(props: EditorFrameProps): ReactNode {
  const { edit, differences, meanwhile = [], version, mayEdit, isFaulty = false, children } = props;
  const json = JSON.stringify(edit);
  const [opened] = useState(json);
  const [tried, setTried] = useState<{ json: string; trial: Trial; differences: Difference[] }>();
  const [failsTests, setFailsTests] = useState(false);
  const problems = useProblems(json, mayEdit && (json !== opened || isFaulty));
  const controls = useRef<HTMLFieldSetElement>(null);
  const isChanged = differences.length > 0;
  useHoldPage(isChanged);

  async function submit(form: FormData): Promise<ActionResult> {
    const faulty = controls.current?.querySelector<HTMLInputElement>(":is(input, select, textarea):invalid");
    if (faulty?.reportValidity() === false)
      return { error: "Correct the field that is marked.", code: "invalid_request" };
    const field = (name: string): string | undefined => form.get(name)?.toString() || undefined;
    if (field("intent") === "save") {
      const result = await save({ edit: json, basedOn: version, dropsTests: field("dropsTests") });
      setFailsTests(result.code === "tests_failed");
      return result;
    }
    const result = await tryOut({ edit: json, days: field("days") });
    setTried(result.data && { json, trial: result.data, differences });
    return result;
  }

  const fields = (
    <fieldset ref={controls} disabled={!mayEdit} className="max-w-2xl min-w-0">
      {children(problems)}
    </fieldset>
  );
  if (!mayEdit) return fields;
  return (
    <div className="grid items-start gap-x-10 xl:grid-cols-[minmax(0,42rem)_minmax(20rem,30rem)]">
      <div className="min-w-0">
        {fields}
        {isChanged && (
          <div className="pointer-events-none sticky bottom-3 mb-4 flex max-w-2xl justify-end xl:hidden">
            <Anchor href="#try" className={buttonClass({ className: "pointer-events-auto shadow-overlay" })}>
              <ArrowDown aria-hidden /> Try it, then save
            </Anchor>
          </div>
        )}
      </div>
      <div
        id="try"
        className="card max-w-2xl scroll-mt-16 p-4 text-sm xl:sticky xl:top-18 xl:max-h-[calc(100dvh-6rem)] xl:overflow-y-auto"
      >
        <h2 className="text-base font-semibold">Try it, then save</h2>
        {meanwhile.length > 0 && (
          <Notice role="status" title="Saved by someone meanwhile" className="my-2">
            Your draft is kept, and has taken this in wherever you had not changed the same thing.
            <Differences of={meanwhile} />
          </Notice>
        )}
        <p className="text-muted">A trial replays what agents really did, and changes nothing.</p>
        {!edit.isNew && <Differences of={differences} />}
        <Problems of={problems.filter(({ path }) => path.length === 0)} />
        <ActionForm action={submit} className="mt-3 flex flex-wrap gap-2 whitespace-pre-line">
          <Select name="days" aria-label="Period of the trial" defaultValue="30">
            {optionsOf({ 30: "Last 30 days", 90: "Last 90 days", "": "All time" })}
          </Select>
          <Submit variant="secondary" name="intent" value="try">
            Try on past actions
          </Submit>
          <Submit name="intent" value="save" disabled={!isChanged}>
            {isChanged ? `Save as version ${version + 1}` : "No changes to save"}
          </Submit>
          {failsTests && (
            <Choice
              name="dropsTests"
              value="true"
              className="w-full"
              label="Remove the tests that fail, since this change is meant"
            />
          )}
        </ActionForm>
        <div aria-live="polite" className="flex flex-col gap-3 not-empty:mt-4 not-empty:border-t not-empty:pt-4">
          {tried && tried.json !== json && <Notice>You have changed the draft since this trial.</Notice>}
          {tried && <TrialReport trial={tried.trial} differences={tried.differences} ofLimit={"limit" in edit} />}
        </div>
      </div>
    </div>
  );
}
