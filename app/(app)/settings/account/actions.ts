"use server";

import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { z } from "zod";
import { action } from "@/app/action";
import { createToken, revokeCredential } from "@/lib/server/features/access/credentials";
import { ADDRESS_HEADER } from "@/lib/server/features/access/headers";
import { changePassword } from "@/lib/server/features/access/sign-in";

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

const Passwords = z.object({
  current: z.string("Give your present password."),
  next: z.string("Give a new password."),
});

export const setPassword = action("log:read", Passwords, async (caller, passwords) => {
  await changePassword(caller, passwords, (await headers()).get(ADDRESS_HEADER) ?? "");
  redirect("/sign-in");
});
