"use server";

import { z } from "zod";
import { action } from "@/app/action";
import {
  addDestination,
  editDestination,
  forbidRegions,
  removeDestination,
} from "@/lib/server/features/notifications/destinations";
import { retryDestination, testDestination } from "@/lib/server/features/notifications/status";
import { TypedList } from "@/lib/server/platform/input";
import { BasedOn } from "@/lib/server/platform/versions";

const Which = z.object({ id: z.string() });

/** A form with every box cleared sends no list at all, which must not mean "the default fields". */
const Form = z.looseObject({ fields: z.array(z.string()).default([]) });

export const add = action(
  "workspace:manage",
  Form.extend({ recipients: TypedList, fromStart: z.coerce.boolean().default(false) }),
  async (caller, form) => (await addDestination(caller, form)).secret,
);

export const edit = action("workspace:manage", Form.extend(Which.shape), (caller, form) =>
  editDestination(caller, form.id, form),
);

export const remove = action("workspace:manage", Which, (caller, { id }) => removeDestination(caller, id));

export const sendTest = action("workspace:manage", Which, (caller, { id }) => testDestination(caller, id));

export const retry = action("workspace:manage", Which, (caller, { id }) => retryDestination(caller, id));

export const forbid = action(
  "workspace:manage",
  BasedOn.extend({ regions: TypedList }),
  (caller, { regions, basedOn }) => forbidRegions(caller, regions, basedOn),
);
