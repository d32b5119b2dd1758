import { RESOURCE_LISTS, SCOPE_LISTS } from "../otlp/otlp";

/** The keys under which a file wraps its records. `data` is Jaeger's. */
export const LIST_KEYS = ["events", "data", ...RESOURCE_LISTS, ...SCOPE_LISTS, "spans"];
