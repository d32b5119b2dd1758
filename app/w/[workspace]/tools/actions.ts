"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { redirect } from "@/app/redirect";
import { entryHref, limitHref } from "@/components/tools/words";
import type { ToolEntry } from "@/lib/domain/catalogue";
import { DAY_MS } from "@/lib/domain/durations";
import type { Limit } from "@/lib/domain/limits/schema";
import { addEntries, editCatalogue, problemsOf, restoreVersion, tryEdit } from "@/lib/server/features/catalogue/edits";
import { filterText } from "@/lib/server/platform/filters";

const Name = z.object({ tool: filterText, operation: filterText.optional() });
const Version = z.coerce
  .number()
  .int()
  .min(0)
  .max(2 ** 31 - 1);
const BasedOn = z.object({ basedOn: Version });

const JsonText = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue("That is not valid JSON.");
    return z.NEVER;
  }
});

/** Its faults are found when the catalogue that holds it is compiled, which can say where each is. */
const unchecked = <Part>() => z.custom<Part>((part) => typeof part === "object" && part !== null);

const isNew = z.boolean().optional();
const WithEdit = z.object({
  edit: JsonText.pipe(
    z.union([
      z.object({ tool: Name, entry: unchecked<ToolEntry>().optional(), isNew }),
      z.object({ limit: filterText, becomes: unchecked<Limit>().optional(), isNew }),
    ]),
  ),
});

export const check = action("tools:manage", WithEdit, (caller, { edit }) => problemsOf(caller, edit), {
  refreshes: false,
});

export const tryOut = action(
  "tools:manage",
  WithEdit.extend({ days: z.coerce.number().min(1).max(366).optional() }),
  (caller, { edit, days }) =>
    tryEdit(caller, edit, days ? new Date(Date.now() - days * DAY_MS).toISOString() : undefined),
  { refreshes: false },
);

/** Saves an entry or a limit, or removes one. */
export const save = action(
  "tools:manage",
  WithEdit.extend({ ...BasedOn.shape, dropsTests: z.stringbool().optional() }),
  async (caller, { edit, ...terms }) => {
    const { version: saved } = await editCatalogue(caller, [edit], terms);
    if ("tool" in edit) redirect(caller, edit.entry ? entryHref(edit.entry, { saved }) : "/tools");
    redirect(caller, edit.becomes ? limitHref(edit.becomes.id, { saved }) : "/tools/limits");
  },
);

export const addDrafts = action(
  "tools:manage",
  BasedOn.extend({ drafts: z.array(JsonText.pipe(unchecked<ToolEntry>()), "Tick at least one draft.") }),
  async (caller, { drafts, basedOn }) => {
    await addEntries(caller, drafts, basedOn);
    redirect(caller, "/tools");
  },
);

export const restore = action("tools:manage", BasedOn.extend({ version: Version }), async (caller, form) => {
  await restoreVersion(caller, form.version, form.basedOn);
  redirect(caller, "/tools/versions");
});
