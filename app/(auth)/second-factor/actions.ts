"use server";

import { encode } from "uqr";
import { z } from "zod";
import { accountAction } from "@/app/action";
import { beginSetup, finishSetup, removeOwnFactor } from "@/lib/server/features/access/second-factor";

const Secrets = z.object({ password: z.string("Give your password."), code: z.string().optional() });

// Neither step renders the page again: it would then ask for the factor whose recovery codes are still on show.

export const begin = accountAction(
  Secrets,
  async (visitor, secrets) => {
    const { uri, ...setup } = await beginSetup(visitor, secrets);
    return { ...setup, uri, squares: encode(uri, { ecc: "M", border: 4 }).data };
  },
  { refreshes: false },
);

export const finish = accountAction(
  z.object({ ticket: z.string("Start the set-up again."), code: z.string("Give the code that your app shows.") }),
  (visitor, { ticket, code }) => finishSetup(visitor, ticket, code),
  { refreshes: false },
);

export const remove = accountAction(Secrets, removeOwnFactor);
