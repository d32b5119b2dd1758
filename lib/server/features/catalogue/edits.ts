import { type CatalogueSource, compilingCatalogue, type Problem, type ToolEntry } from "@/lib/domain/catalogue";
import { applyEdit, type Edit, isEntry, partOf, subjectOf } from "@/lib/domain/catalogue-edits";
import type { Judged } from "@/lib/domain/trial/replay";
import type { Trial, TrialLine } from "@/lib/domain/trial/report";
import { toolName } from "@/lib/domain/words";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { isRefusal, Refusal } from "@/lib/server/platform/errors";
import { paced } from "@/lib/server/platform/pace";
import { moved } from "@/lib/server/platform/versions";
import {
  type Applied,
  applyCatalogue,
  catalogueAt,
  catalogueInForce,
  catalogueVersions,
  failingTests,
} from "./catalogue";
import { tryCatalogue } from "./trial";
import { MOST_PROBLEMS, validCatalogue } from "./valid";

// Each edit makes a new version of the whole catalogue. `basedOn` is the version that its author was looking at.

/** The catalogue in force, as it would be after an edit. */
async function editedSource(caller: Caller, edit: Edit): Promise<CatalogueSource> {
  authorize(caller, "tools:manage");
  return applyEdit((await catalogueInForce(caller)).source, edit);
}

/** Others' changes to other tools and limits are no conflict. */
async function refuseIfOvertaken(caller: Caller, edit: Edit, basedOn: number, now: CatalogueSource): Promise<void> {
  const part = partOf(now, edit);
  const was = partOf(await catalogueAt(caller, basedOn), edit);
  if (JSON.stringify(part) !== JSON.stringify(was)) {
    const [latest] = await catalogueVersions(caller, 1);
    const what = was
      ? `${subjectOf(edit)} has been ${part ? "changed" : "removed"} since you opened it.`
      : `${subjectOf(edit)} has been added meanwhile.`;
    throw moved({ what, by: latest?.appliedBy, at: latest?.appliedAt }, "catalogue_changed");
  }
  if (part && edit.isNew)
    throw new Refusal(
      400,
      "already_there",
      `${subjectOf(edit)} is in the catalogue already. Give this one another name.`,
    );
}

async function withoutFailingTests(source: CatalogueSource): Promise<CatalogueSource> {
  const failing = new Set((await failingTests(await validCatalogue(source))).map(({ name }) => name));
  return { ...source, tests: source.tests?.filter(({ name }) => !failing.has(name)) };
}

export interface EditTerms {
  basedOn: number;
  /** Removes the catalogue's tests that the edit makes fail, where they would otherwise stop it. */
  dropsTests?: boolean;
}

export async function editCatalogue(caller: Caller, edits: Edit[], terms: EditTerms): Promise<Applied> {
  authorize(caller, "tools:manage");
  const { source, version } = await catalogueInForce(caller);
  for (const edit of edits) {
    if (version !== terms.basedOn || edit.isNew) await refuseIfOvertaken(caller, edit, terms.basedOn, source);
  }
  const edited = edits.reduce(applyEdit, source);
  try {
    return await applyCatalogue(caller, terms.dropsTests ? await withoutFailingTests(edited) : edited, {
      basedOn: version,
    });
  } catch (error) {
    if (isRefusal(error) && error.code === "catalogue_changed") return editCatalogue(caller, edits, terms);
    throw error;
  }
}

/** Takes the drafts as they were on screen, since newer calls may have changed what would be drafted now. */
export const addEntries = (caller: Caller, drafts: ToolEntry[], basedOn: number): Promise<Applied> =>
  editCatalogue(
    caller,
    drafts.map((entry) => ({ tool: entry, entry, isNew: true })),
    { basedOn },
  );

export async function restoreVersion(caller: Caller, version: number, basedOn: number): Promise<Applied> {
  authorize(caller, "tools:manage");
  return applyCatalogue(caller, await catalogueAt(caller, version), { basedOn });
}

/** What is wrong with an edit, each problem with its path within the entry or the limit. */
export async function problemsOf(caller: Caller, edit: Edit): Promise<Problem[]> {
  const source = await editedSource(caller, edit);
  const compiled = await paced(compilingCatalogue(source));
  const [list, own] = "tool" in edit ? (["tools", edit.entry] as const) : (["limits", edit.becomes] as const);
  return ("problems" in compiled ? compiled.problems : []).slice(0, MOST_PROBLEMS).map((problem) => {
    const [root, place, ...path] = problem.path;
    const isOwn = root === list && source[list]?.[Number(place)] === own;
    return isOwn ? { ...problem, path, message: problem.message.replace(/^.*?: /, "") } : { ...problem, path: [] };
  });
}

/** What the edited entry or limit would have made of the actions that it covers. */
export async function tryEdit(caller: Caller, edit: Edit, from?: string): Promise<Trial> {
  const source = await editedSource(caller, edit);
  const id = "tool" in edit ? undefined : edit.becomes?.id;
  const only = ({ tool, standings }: Judged): boolean =>
    "tool" in edit
      ? tool !== undefined && isEntry(edit.tool, tool.entry)
      : standings.some(({ limit }) => limit.id === id);
  const trial = await tryCatalogue(caller, source, { from, only });
  const isShown = (line: TrialLine): boolean => {
    if (!("tool" in edit)) return line.of === "limit" && line.id === id;
    return line.of === "limit" ? line.held.count > 0 : line.tool === toolName(edit.tool);
  };
  return { ...trial, lines: trial.lines.filter(isShown) };
}
