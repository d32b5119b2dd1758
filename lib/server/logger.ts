import pino, { type Logger } from "pino";
import { shared } from "@/lib/shared";
import { LOG_LEVELS } from "./config";

/** JSON lines on standard error. Pass an error as `{ err }`. Log names and counts, never payloads. */
export const logger: Logger = shared("logger", () =>
  pino(
    {
      level: LOG_LEVELS.find((level) => level === process.env.DEEDBOOK_LOG_LEVEL) ?? "info",
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    process.stderr,
  ),
);
