import { createSignInLink, LINK_DAYS } from "@/lib/server/features/access/links";
import { addUser, disableMember } from "@/lib/server/features/access/members";
import { listMembers, workspacesOf } from "@/lib/server/features/access/roster";
import { operator } from "@/lib/server/platform/caller";
import { type Command, columns, commaList, defineCommand, type Outcome } from "../command";

const linkOutcome = (email: string, url: string): Outcome => ({
  json: { sign_in_url: url },
  text: `Send ${email} this link to set a password. It works once, for ${LINK_DAYS} days.\n${url}`,
});

export const commands: Command[] = [
  defineCommand({
    name: "user add",
    args: "EMAIL",
    summary: "Add a member, or set a member's roles, and print a one-time sign-in link",
    options: {
      role: { value: "R,R", required: true, help: "support, approver, finance, auditor, admin" },
      grant: { value: "G,G", help: "contact, evidence" },
      group: { value: "G,G", help: "the approver groups that they belong to" },
      name: { value: "TEXT", help: "their name" },
    },
    async run({ args: [email = ""], options: { role, grant, group, name }, caller }) {
      const access = { roles: commaList(role), grants: commaList(grant), groups: commaList(group) };
      const added = await addUser(await caller(), { email, name, ...access });
      return linkOutcome(added.email, added.signInUrl);
    },
  }),
  defineCommand({
    name: "user list",
    summary: "List the workspace's members",
    async run({ caller }) {
      const members = await listMembers(await caller());
      const rows = members.map((one) => [
        one.email,
        [...one.roles, ...one.grants].join(","),
        one.groups.join(","),
        one.status,
      ]);
      return {
        json: {
          items: members.map(({ id, email, name, roles, grants, groups, status, fromSso, protection }) => ({
            id,
            email,
            name,
            roles,
            grants,
            groups,
            status,
            from_sso: fromSso,
            protection,
          })),
        },
        text: columns(rows) || "No members yet. `deedbook user add` adds one.",
      };
    },
  }),
  defineCommand({
    name: "user link",
    args: "EMAIL",
    summary: "Print a new one-time link, with which a member sets their password",
    run: async ({ args: [email = ""], caller }) => linkOutcome(email, await createSignInLink(await caller(), email)),
  }),
  defineCommand({
    name: "user disable",
    args: "EMAIL",
    summary: "End a member's access at once, their sessions and tokens included",
    options: { everywhere: { help: "in every workspace, not only this one" } },
    async run({ args: [email = ""], options: { everywhere }, caller }) {
      const here = await caller();
      const theirs = everywhere ? await workspacesOf(email) : [];
      const targets = theirs.length > 0 ? theirs : [here.workspace];
      for (const workspace of targets) await disableMember(operator(workspace), email);

      const disabled = targets.map(({ name }) => name);
      const left = (await workspacesOf(email)).map(({ name }) => name);
      const rest = left.length > 0 ? ` They still belong to ${left.join(", ")}; --everywhere ends that too.` : "";
      return {
        json: { disabled_in: disabled, still_in: left },
        text: `Disabled ${email} in ${disabled.join(", ")}.${rest}`,
      };
    },
  }),
];
