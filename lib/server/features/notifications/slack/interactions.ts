import { setTimeout as sleep } from "node:timers/promises";
import type { ModalView, WebClient } from "@slack/web-api";
import { z } from "zod";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import { isRefusal } from "@/lib/server/platform/errors";
import { logger } from "@/lib/server/platform/logger";
import { type Called, callSlack } from "./call";
import { answerClick, answerConfirmation } from "./decisions";
import { type Ballot, linkDialog, note } from "./dialogs";
import { finishLink, linkedPerson } from "./links";

/** Slack waits 3 s for an acknowledgement, some of which is spent on the way. */
const ANSWER_WITHIN_MS = 2000;
/** A person is watching the dialog, so a longer pause is not worth waiting out. */
const LONGEST_PAUSE_S = 30;
const DIALOG_TRIES = 3;

const user = z.object({ id: z.string(), username: z.string().optional() });
const choice = z.enum(["approved", "denied"]);
const typed = z.object({ value: z.string().nullish(), selected_option: z.object({ value: z.string() }).nullish() });

const Interaction = z.discriminatedUnion("type", [
  z.object({ type: z.literal("shortcut"), user, trigger_id: z.string() }),
  z.object({
    type: z.literal("block_actions"),
    user,
    trigger_id: z.string(),
    channel: z.object({ id: z.string() }).optional(),
    actions: z.tuple([z.object({ action_id: choice, value: z.string() })]),
  }),
  z.object({
    type: z.literal("view_submission"),
    user,
    view: z.object({
      id: z.string(),
      callback_id: z.enum(["link", "decide"]),
      private_metadata: z.string().default(""),
      state: z.object({ values: z.record(z.string(), z.record(z.string(), typed)) }),
    }),
  }),
]);
type Submission = Extract<z.output<typeof Interaction>, { type: "view_submission" }>;
type Opener = Exclude<z.output<typeof Interaction>, Submission>;

/** The app, as one socket's listener knows it. */
export interface Listener {
  workspace: Workspace;
  botToken: string;
  stopping: AbortSignal;
}

export type Acknowledge = (response?: object) => Promise<void>;

const call = <T>({ botToken, stopping }: Listener, ask: (slack: WebClient) => Promise<T>): Promise<Called<T>> =>
  callSlack(botToken, stopping, ask);

function noteOn(error: unknown): ModalView {
  if (isRefusal(error)) return note(error.message);
  logger.error({ err: error }, "answering Slack failed");
  return note("This failed in Deedbook. Look there to see how things stand.");
}

async function show(listener: Listener, viewId: string, view: ModalView): Promise<void> {
  for (let tries = 1; ; tries++) {
    const { failure } = await call(listener, (slack) => slack.views.update({ view_id: viewId, view }));
    // `not_found` is a dialog that its reader has closed.
    if (!failure || failure.code === "not_found") return;
    const pauseS = failure.retryAfterS ?? 1;
    if (failure.final || tries === DIALOG_TRIES || pauseS > LONGEST_PAUSE_S) throw new Error(failure.problem);
    await sleep(pauseS * 1000, undefined, { signal: listener.stopping });
  }
}

async function dialogFor(workspace: Workspace, opener: Opener): Promise<ModalView> {
  const person = await linkedPerson(workspace, opener.user.id);
  if (!person) return linkDialog(workspace);
  if (opener.type === "shortcut") return note(`You are linked to ${person.email}.`);
  const [{ value, action_id }] = opener.actions;
  return await answerClick(person, value, action_id);
}

/** A trigger lasts 3 s and works once. So the dialog opens before anything is read, and a repeat opens no second one. */
async function open(listener: Listener, opener: Opener): Promise<void> {
  const { trigger_id } = opener;
  const { answer, failure } = await call(listener, (slack) =>
    slack.views.open({ trigger_id, view: note("One moment…") }),
  );
  if (answer?.view?.id)
    return show(listener, answer.view.id, await dialogFor(listener.workspace, opener).catch(noteOn));
  if (failure?.code === "exchanged_trigger_id" || opener.type === "shortcut" || !opener.channel) return;
  const apology = { channel: opener.channel.id, user: opener.user.id };
  const text = "The confirmation could not be opened, and nothing was decided. Press the button again.";
  await call(listener, (slack) => slack.chat.postEphemeral({ ...apology, text }));
}

async function outcomeOf(workspace: Workspace, { user, view }: Submission): Promise<ModalView> {
  const values = Object.fromEntries(
    Object.entries(view.state.values).map(([name, block]) => [
      name,
      block[name]?.selected_option?.value ?? block[name]?.value ?? "",
    ]),
  );
  if (view.callback_id === "link") {
    const { email = "", code = "" } = values;
    const who = { id: user.id, name: user.username ?? user.id };
    const linked = await finishLink(operator(workspace, "system"), who, { email, code });
    return note(`You are linked to ${linked}. Press Approve or Deny on a request to decide it.`);
  }
  const person = await linkedPerson(workspace, user.id);
  if (!person) return note("Your Slack user is no longer linked to Deedbook, so nothing was decided.");
  return await answerConfirmation(person, JSON.parse(view.private_metadata) as Ballot, values);
}

/** The refusals that the person can mend in the dialog, and the field that each is shown under. */
const MENDABLE: Record<string, string> = { wrong_code: "code", too_many_tries: "code", invalid_request: "reason" };

const showing = (view: ModalView): object => ({ response_action: "update", view });

function responseTo(error: unknown): object {
  const field = isRefusal(error) && MENDABLE[error.code];
  return field ? { response_action: "errors", errors: { [field]: error.message } } : showing(noteOn(error));
}

/** Answers in the acknowledgement if it can. Otherwise the work goes on, and the dialog is told when it is done. */
async function submit(listener: Listener, submission: Submission, acknowledge: Acknowledge): Promise<void> {
  const outcome = outcomeOf(listener.workspace, submission);
  const late = sleep(ANSWER_WITHIN_MS, undefined, { ref: false });
  const response = await Promise.race([outcome.then(showing, responseTo), late]);
  const isAnswered = await acknowledge(response ?? showing(note("One moment…"))).then(
    () => response !== undefined,
    () => false,
  );
  if (!isAnswered) await show(listener, submission.view.id, await outcome.catch(noteOn));
}

/** Any node can answer any interaction, and the same one twice: none of this keeps anything in memory. */
export async function answerInteraction(listener: Listener, payload: unknown, acknowledge: Acknowledge): Promise<void> {
  const interaction = Interaction.safeParse(payload).data;
  if (interaction?.type === "view_submission") return await submit(listener, interaction, acknowledge);
  // The trigger is still good if the socket has dropped.
  await acknowledge().catch(() => {});
  if (interaction) await open(listener, interaction);
}
