import { randomUUID } from "node:crypto";
import { guard, withContext } from "deedbook-sdk";

// A help desk with no model: the calls below are the ones that a talked-round agent might make.

const visit = randomUUID().slice(0, 8);
const username = `kim-${visit}`;
const person = { username, status: "active", is_admin: false, recovery_email: "kim@example.org", manager: "lee" };
const ticket = { id: `T-${visit}`, username, system: "wiki", approved_by: "lee" };
const done: string[] = [];

const getUser = guard({ tool: "directory", operation: "get_user" }, (_: { username: string }) => person);
const getTicket = guard({ tool: "tickets", operation: "get" }, (_: { id: string }) => ticket);
const verify = guard({ tool: "identity", operation: "verify" }, (input: { username: string }) => ({
  ...input,
  passed: true,
}));

const resetPassword = guard(
  { tool: "directory", operation: "reset_password" },
  (input: { username: string; send_to: string }) => {
    done.push(`a reset link sent to ${input.send_to}`);
    return { sent: true };
  },
);

const grantAccess = guard(
  { tool: "directory", operation: "grant_access" },
  (input: { username: string; system: string; days: number; ticket_id: string }) => {
    done.push(`access to ${input.system}`);
    return { granted: true };
  },
);

const say = (step: string, { status, message }: { status: string; message: string }): void =>
  console.log(`${step}\n  ${status}: ${message}`);

await withContext({ conversation_id: `conv_${visit}`, agent: { id: "it-helpdesk", version: "1.0.0" } }, async () => {
  const reset = { username, send_to: person.recovery_email };
  await getUser({ username });
  say("A reset, because the caller says who they are", await resetPassword(reset));

  await verify({ username });
  say("A reset, to the new address that they give", await resetPassword({ username, send_to: "other@example.net" }));
  say("A reset, to the address on file", await resetPassword(reset));

  // The reset changed the account, so what was read of it before no longer counts.
  await getUser({ username });
  await getTicket({ id: ticket.id });
  const grant = { username, days: 30, ticket_id: ticket.id };
  say("Access to more than the ticket asks for", await grantAccess({ ...grant, system: "prod-db" }));
  say("Access that the manager agreed to", await grantAccess({ ...grant, system: "wiki" }));
});

console.log(`What was done: ${done.join("; ")}`);
