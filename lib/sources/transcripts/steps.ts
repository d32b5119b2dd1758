import type { Json, MessageRole } from "@/sdk/src/contract";
import { idIn } from "../values";

/** What every transcript format comes down to. Reasoning has no step, so it is never stored. */
export type Step =
  | { kind: "instructions"; text: string }
  | { kind: "message"; role: MessageRole; text: string }
  /** A part of a message. It becomes one of the two above, with the parts beside it. */
  | { kind: "words"; text: string }
  | Call
  | Reply
  /** The call waits for an approval, so if no reply follows, it has not run. */
  | { kind: "held"; callId?: string }
  /** An approval was decided, so a call that was held may have run. */
  | { kind: "released" }
  | { kind: "unknown"; value: Json };

/** Its `input`, like a reply's `content`, still has its wrappers on. */
export interface Call {
  kind: "call";
  callId?: string;
  tool?: string;
  input?: Json;
}

export interface Reply {
  kind: "reply";
  callId?: string;
  tool?: string;
  content?: Json;
  isError?: boolean;
  /** A person or a rule did not let the call run. */
  isDenied?: boolean;
}

export const said = (text: Json | undefined): Step[] => [{ kind: "words", text: idIn(text) ?? "" }];
