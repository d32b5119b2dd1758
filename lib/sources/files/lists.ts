import { RESOURCE_LISTS, SCOPE_LISTS } from "../otlp/otlp";

/** The keys under which a file wraps its records. `data` is Jaeger's and Langfuse's, and `simulations` is τ²-bench's. */
export const LIST_KEYS = ["events", "data", "simulations", ...RESOURCE_LISTS, ...SCOPE_LISTS, "spans"];
