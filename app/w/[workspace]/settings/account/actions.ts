"use server";

import { z } from "zod";
import { accountAction, action } from "@/app/action";
import { redirect } from "@/app/redirect";
import { createToken, revokeCredential } from "@/lib/server/features/access/credentials";
import { changePassword } from "@/lib/server/features/access/sign-in";
import { beginLink, unlink } from "@/lib/server/features/notifications/slack/links";

export const makeToken = action(
  "log:read",
  z.object({ name: z.string("Give the token a name.") }),
  async (caller, { name }) => {
    return (await createToken(caller, { email: caller.email, name })).token;
  },
);

export const revokeToken = action("log:read", z.object({ id: z.string() }), (caller, { id }) =>
  revokeCredential(caller, "token", id),
);

export const makeLinkCode = action("approvals:decide", z.object({}), beginLink);

export const unlinkOwn = action("log:read", z.object({}), (caller) => unlink(caller, caller.id));

const Passwords = z.object({
  current: z.string("Give your present password."),
  next: z.string("Give a new password."),
});

export const setPassword = accountAction(Passwords, async ({ caller, address }, passwords) => {
  await changePassword(caller, passwords, address);
  redirect(caller, "/sign-in");
});
