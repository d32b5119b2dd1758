import type { InputBlock, KnownBlock, ModalView, PlainTextOption } from "@slack/web-api";
import { linkTo, plainText, sections, smallPrint } from "@/lib/domain/notifications/slack-blocks";
import { capitalize, spaced } from "@/lib/domain/words";
import type { PersonCaller, Workspace } from "@/lib/server/platform/caller";
import { pageUrl } from "@/lib/server/platform/page-url";
import { DENIAL_CATEGORIES } from "@/sdk/src/contract";
import type { ChatRequest, Seen } from "./request";

export type Choice = "approved" | "denied";

/** What a confirmation carries back when it is sent. */
export interface Ballot extends Seen {
  delivery: string;
  decision: Choice;
  /** The digest of a reason whose author has seen how it will be masked. */
  warnedOf?: string;
}

const LONGEST_INPUT = 3000;

const dialog = (title: string, blocks: KnownBlock[]): ModalView => ({
  type: "modal",
  title: plainText(title),
  close: plainText("Close"),
  blocks,
});

/** Its value comes back under `name`, which is also where an error about it is shown. */
const textField = (name: string, label: string, hint: string, optional = false): InputBlock => ({
  type: "input",
  block_id: name,
  label: plainText(label),
  hint: plainText(hint),
  optional,
  element: { type: "plain_text_input", action_id: name, max_length: LONGEST_INPUT },
});

export const note = (text: string, url?: string): ModalView =>
  dialog("Deedbook", [...sections([text]), ...(url ? [linkTo(url, "Open in Deedbook")] : [])]);

export const linkDialog = (workspace: Workspace): ModalView => ({
  ...dialog("Link your account", [
    ...sections(["To decide in Slack, link your Deedbook account once. Get a code there, under Settings, Account."]),
    linkTo(pageUrl(workspace, "/settings/account#slack"), "Get a code"),
    textField("email", "Your e-mail address in Deedbook", "Your own. What you decide is logged under it."),
    textField("code", "Link code", "Use only a code that you got yourself."),
  ]),
  callback_id: "link",
  submit: plainText("Link"),
});

const option = (category: string): PlainTextOption => ({
  value: category,
  text: plainText(capitalize(spaced(category))),
});

const denialFields = (hasTwins: boolean): InputBlock[] => [
  {
    type: "input",
    block_id: "category",
    label: plainText("Category"),
    element: {
      type: "static_select",
      action_id: "category",
      options: DENIAL_CATEGORIES.map(option),
      initial_option: option(hasTwins ? "duplicate" : DENIAL_CATEGORIES[0]),
    },
  },
  textField("reason", "Reason", "It goes in the log, and the agent is told."),
];

/** Shows the request as it stands now, which the message may not, and carries what it showed. */
export function confirmation(
  person: PersonCaller,
  { card, blocks, seen }: ChatRequest,
  { needsCode, ...choice }: Omit<Ballot, keyof Seen> & { needsCode: boolean },
  warning?: string,
): ModalView {
  const { decision } = choice;
  const verb = decision === "approved" ? "Approve" : "Deny";
  const ballot: Ballot = { ...choice, ...seen };
  const overrules = card.action.state === "approved" && "This was approved meanwhile. Denying stops it before it runs.";
  return {
    ...dialog(`${verb} this request?`, [
      ...blocks,
      ...sections([overrules, warning].flatMap((text) => (text ? `⚠ ${text}` : []))),
      ...(decision === "approved"
        ? [textField("reason", "Note", "It goes in the log.", true)]
        : denialFields(seen.seen.length > 0)),
      ...(needsCode ? [textField("code", "Code", "The six digits for Deedbook in your authenticator app.")] : []),
      smallPrint(`You decide as ${person.email}, in the workspace ${person.workspace.name}.`),
    ]),
    callback_id: "decide",
    submit: plainText(verb),
    close: plainText("Cancel"),
    private_metadata: JSON.stringify(ballot),
  };
}
