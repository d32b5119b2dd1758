import { type Deedbook, deedbook } from "./deedbook";

export { currentAttempt } from "./attempt";
export { type Context, carry, currentContext, withCarrier, withContext } from "./context";
export type { ActionReply, Agent, Json, Money, ReportedEvent, Result, State } from "./contract";
export { Deedbook, deedbook, type Receipt } from "./deedbook";
export { DeedbookDown, DeedbookError } from "./errors";
export type { DeedbookOptions } from "./link";
export type { Outcome } from "./outcome";
export type { Attempt, CallOptions, Guarded, GuardOptions, Inquiry, Mode, Run, RunningAttempt, Status } from "./tool";
export type { ToolName } from "./tool-rules";
export { ToolError, type Verdict, verdictOfHttp } from "./verdict";

export const guard: Deedbook["guard"] = deedbook.guard.bind(deedbook);
export const observe: Deedbook["observe"] = deedbook.observe.bind(deedbook);
export const resume: Deedbook["resume"] = deedbook.resume.bind(deedbook);
