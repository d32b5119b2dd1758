import pino, { type DestinationStream, type Logger } from "pino";
import { shared } from "@/lib/shared";
import { redact } from "@/sdk/src/redact/index";
import { LOG_LEVELS } from "./config";

/** Drivers and libraries hang whole queries, rows and requests on their errors, so only these fields are kept. */
function errorFields(error: unknown): object {
  if (!(error instanceof Error)) return { message: String(error) };
  // Drizzle quotes a failed query's parameters in its message.
  if ("params" in error && error.cause) return errorFields(error.cause);
  const { name, message, stack, code, cause } = error as Error & { code?: unknown };
  const frames = stack?.split("\n").filter((line) => line.startsWith("    at "));
  return { name, code, message, stack: frames?.join("\n"), cause: cause instanceof Error ? cause.message : undefined };
}

/** Each line goes through the same redaction as an event's detail. */
export function createLogger(destination: DestinationStream, level: string): Logger {
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (name) => ({ level: name }) },
      serializers: { err: errorFields },
      hooks: { streamWrite: (line) => `${JSON.stringify(redact(JSON.parse(line), "metadata").shown)}\n` },
    },
    destination,
  );
}

/** JSON lines on standard error. Pass an error as `{ err }`. Log names and counts, never payloads. */
export const logger: Logger = shared("logger", () =>
  createLogger(process.stderr, LOG_LEVELS.find((level) => level === process.env.DEEDBOOK_LOG_LEVEL) ?? "info"),
);
