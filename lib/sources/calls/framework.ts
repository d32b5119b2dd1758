import type { Json, JsonObject } from "@/sdk/src/contract";

/** What was inside a result's wrapper, and whether the wrapper says that the call failed. */
export interface Opened {
  value: Json | undefined;
  failed?: boolean;
}

/**
 * All that is known of one framework. Frameworks run inside each other, so every wrapper is tried on every call:
 * it must only match a shape that no tool would use for its own data.
 */
export interface Framework {
  openArguments?(wrapper: JsonObject): Json | undefined;
  openResult?(wrapper: JsonObject): Opened | undefined;
  /** Text that it gives the model in place of a tool's exception. What follows the match, if anything, is the cause. */
  errorText?: RegExp;
  /** Text that it gives the model in place of a call that it did not let run. */
  refusalText?: RegExp;
}
