"use server";

import { redirect } from "next/navigation";
import { z } from "zod";
import { action } from "@/app/action";
import { entryHref } from "@/components/tools/words";
import { pauseTool } from "@/lib/server/features/catalogue";
import {
  addEntries,
  compileEntry,
  removeEntry,
  restoreVersion,
  saveEntry,
} from "@/lib/server/features/catalogue/entries";
import { tryEntry } from "@/lib/server/features/catalogue/trial";
import { noteSchema } from "@/lib/server/features/findings/work";
import { filterText } from "@/lib/server/platform/filters";

const Name = z.object({ tool: filterText, operation: filterText.optional() });
const BasedOn = z.object({ basedOn: z.coerce.number().int() });

const JsonText = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue("The entry is not valid JSON.");
    return z.NEVER;
  }
});

export const tryOut = action(
  "tools:manage",
  z.object({ entry: JsonText }),
  (caller, { entry }) => tryEntry(caller, entry),
  {
    refreshes: false,
  },
);

export const save = action(
  "tools:manage",
  BasedOn.extend({ entry: JsonText, isNew: z.stringbool() }),
  async (caller, { entry, ...terms }) => {
    const { version } = await saveEntry(caller, entry, terms);
    redirect(entryHref(compileEntry(entry).entry, { saved: version }));
  },
);

export const remove = action("tools:manage", Name.extend(BasedOn.shape), async (caller, { basedOn, ...name }) => {
  await removeEntry(caller, name, basedOn);
  redirect("/tools");
});

export const addDrafts = action(
  "tools:manage",
  BasedOn.extend({ drafts: z.array(JsonText, "Tick at least one draft.") }),
  async (caller, { drafts, basedOn }) => {
    await addEntries(caller, drafts, basedOn);
    redirect("/tools");
  },
);

export const restore = action("tools:manage", BasedOn.extend({ version: z.coerce.number() }), async (caller, form) => {
  await restoreVersion(caller, form.version, form.basedOn);
  redirect("/tools/versions");
});

export const setPaused = action(
  "tools:pause",
  Name.extend({ paused: z.stringbool(), reason: noteSchema.optional() }),
  (caller, { paused, reason, ...name }) => pauseTool(caller, name, { paused, reason }),
);
