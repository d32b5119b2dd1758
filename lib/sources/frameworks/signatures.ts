import { isJsonObject } from "@/sdk/src/json";
import { POSITIONAL } from "@/sdk/src/redact/unopened";
import { hasOnly } from "../values";
import type { Framework } from "./framework";

/** Decorators record a function's signature: those of OpenLLMetry and Langfuse do, and so does smolagents. */
export const signatures: Framework = {
  openArguments(wrapper) {
    const { args, kwargs } = wrapper;
    if (!Array.isArray(args) || !isJsonObject(kwargs)) return undefined;
    if (!hasOnly(wrapper, ["args", "kwargs", "sanitize_inputs_outputs"])) return undefined;
    if (args.length === 0) return kwargs;
    const [only] = args;
    return args.length === 1 && isJsonObject(only) ? { ...only, ...kwargs } : { [POSITIONAL]: args, ...kwargs };
  },
};
