"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { unlink } from "@/lib/server/features/notifications/slack/links";
import { capChat, connectSlack, disconnectSlack } from "@/lib/server/features/notifications/slack/setup";
import { TypedList } from "@/lib/server/platform/input";
import { BasedOn } from "@/lib/server/platform/versions";

export const connect = action("workspace:manage", z.looseObject({}), connectSlack);

export const disconnect = action("workspace:manage", z.object({}), disconnectSlack);

export const saveCap = action("workspace:manage", BasedOn.extend({ cap: TypedList }), (caller, { cap, basedOn }) =>
  capChat(caller, cap, basedOn),
);

export const unlinkMember = action("workspace:manage", z.object({ id: z.string() }), (caller, { id }) =>
  unlink(caller, id),
);
