"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { redirect } from "@/app/redirect";
import { MARKS, MOST_CHOSEN, TRACE_CHOICES } from "@/lib/domain/incidents/model";
import { PAUSE_OUTCOMES } from "@/lib/domain/pauses";
import { links } from "@/lib/links";
import { Reason } from "@/lib/server/features/evidence/reveal";
import { previewIncident } from "@/lib/server/features/incidents/draft";
import { logContactExport } from "@/lib/server/features/incidents/export";
import { getIncident } from "@/lib/server/features/incidents/incident";
import { markIncident, takeBackStep } from "@/lib/server/features/incidents/marks";
import { memberFilterSchema } from "@/lib/server/features/incidents/members";
import { stopIncident } from "@/lib/server/features/incidents/stop";
import {
  chooseTrace,
  editIncident,
  FilterRequest,
  Note,
  noteIncident,
  openIncident,
  StatusChange,
  setStatus,
  Title,
} from "@/lib/server/features/incidents/work";
import { authorize } from "@/lib/server/platform/caller";
import { filterText } from "@/lib/server/platform/filters";
import { BasedOn } from "@/lib/server/platform/versions";

function parsedJson(text: unknown): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    return text;
  }
}

const OnIncident = BasedOn.extend({ id: z.string() });
const Filter = z.preprocess(parsedJson, FilterRequest);
const Scope = z.object({ filter: Filter.optional(), traces: z.array(filterText).max(MOST_CHOSEN).default([]) });
const note = Note.optional();

export const preview = action(
  "findings:work",
  Scope,
  (caller, { filter, traces }) => previewIncident(caller, filter, traces),
  {
    refreshes: false,
  },
);

export const open = action(
  "findings:work",
  Scope.extend({ title: Title, note, pause: z.string().optional() }),
  async (caller, { pause, ...request }) => {
    if (pause) authorize(caller, "tools:pause");
    const incident = await openIncident(caller, request);
    if (pause) await stopIncident(caller, incident);
    redirect(caller, links.incident(incident.id));
  },
);

export const edit = action(
  "findings:work",
  OnIncident.extend({ title: Title, filter: Filter }),
  (caller, { id, ...changes }) => editIncident(caller, id, changes),
);

export const stop = action(
  "tools:pause",
  OnIncident.extend({ then: z.enum(PAUSE_OUTCOMES) }),
  async (caller, { id, then, basedOn }) => stopIncident(caller, await getIncident(caller, id), then, basedOn),
);

const Marking = OnIncident.extend({ of: z.enum(["action", "customer"]), note });

export const markChosen = action(
  "findings:work",
  Marking.extend({ mark: z.enum(MARKS).optional(), ids: z.array(filterText, "Select at least one row.") }),
  (caller, { id, ...marking }) => markIncident(caller, id, marking),
);

export const markAll = action(
  "findings:work",
  Marking.extend({ mark: z.enum(MARKS, "Choose a mark."), ...memberFilterSchema.omit({ standing: true }).shape }),
  (caller, { id, kind, with_finding, ...marking }) =>
    markIncident(caller, id, { ...marking, among: { kind, with_finding } }),
);

export const takeBack = action(
  "findings:work",
  OnIncident.extend({ step: z.coerce.number().int().min(0) }),
  (caller, { id, step }) => takeBackStep(caller, id, step),
);

export const choose = action(
  "findings:work",
  OnIncident.extend({ trace: filterText.trim().min(1), choice: z.enum(TRACE_CHOICES), go: z.string().optional() }),
  async (caller, { id, trace, choice, go }) => {
    await chooseTrace(caller, id, trace, choice);
    if (go) redirect(caller, links.incident(id));
  },
);

export const addNote = action("findings:work", OnIncident.extend({ note: Note }), (caller, { id, note }) =>
  noteIncident(caller, id, note),
);

export const changeStatus = action(
  "findings:work",
  OnIncident.extend(StatusChange.shape),
  (caller, { id, ...change }) => setStatus(caller, id, change),
);

export const exportContacts = action(
  "evidence:read",
  OnIncident.extend({ reason: Reason }),
  async (caller, { id, reason }) => {
    const seq = await logContactExport(caller, await getIncident(caller, id), reason);
    return { href: `${links.incident(id)}/customers?logged=${seq}` };
  },
);
