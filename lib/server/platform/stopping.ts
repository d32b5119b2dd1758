import { setMaxListeners } from "node:events";
import { shared } from "@/lib/shared";

const controller = shared("stopping", () => new AbortController());
setMaxListeners(0, controller.signal);

/** Aborted when the server begins to stop. Long polls and live streams end on it, so that they do not hold it up. */
export const stopping = (): AbortSignal => controller.signal;

export const beginStopping = (): void => controller.abort();
