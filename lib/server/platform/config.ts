import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { z } from "zod";
import { SetupError } from "@/lib/setup-error";
import { shared } from "@/lib/shared";
import { driverUrl } from "./database-url";

export interface Config {
  /** Holds the keyring, the checkpoints and, without `databaseUrl`, the private cluster. */
  home: string;
  host: string;
  port: number;
  /** The origin that people's browsers use, with no trailing slash. */
  publicUrl: string;
  databaseUrl?: string;
  ownerUrl?: string;
  metricsToken?: string;
}

type Environment = Record<string, string | undefined>;

const databaseUrl = z
  .string()
  .regex(/^postgres(ql)?:\/\//, "must look like postgres://user:password@host:5432/database")
  .optional();

const PORT_RULE = "must be a whole number from 1 to 65535";
const ORIGIN_RULE = "must be the address that people open, with no path, such as https://deedbook.example.com";

export const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;

const settings = z.object({
  DEEDBOOK_HOME: z.string().optional(),
  HOST: z
    .union([z.ipv6(), z.hostname()], "must be an address to listen on, such as 127.0.0.1 or 0.0.0.0")
    .default("127.0.0.1"),
  PORT: z.coerce.number(PORT_RULE).int(PORT_RULE).min(1, PORT_RULE).max(65535, PORT_RULE).default(3000),
  DEEDBOOK_PUBLIC_URL: z
    .url({ protocol: /^https?$/, error: ORIGIN_RULE, abort: true })
    .refine((url) => new URL(url).pathname === "/", ORIGIN_RULE)
    .optional(),
  DATABASE_URL: databaseUrl,
  DATABASE_OWNER_URL: databaseUrl,
  DEEDBOOK_METRICS_TOKEN: z.string().min(16, "must have at least 16 characters; try `openssl rand -hex 24`").optional(),
  DEEDBOOK_LOG_LEVEL: z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(", ")}`).optional(),
});

/** Reads environment variables, of which an empty one is unset. Each message follows its variable's name. */
export function readSettings<T>(schema: z.ZodType<T>, env: Environment = process.env): T {
  const result = schema.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (result.success) return result.data;
  throw new SetupError(result.error.issues.map((issue) => `${issue.path.join(".")} ${issue.message}.`).join("\n"));
}

function defaultHome(env: Environment): string {
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", "deedbook");
  return join(env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "deedbook");
}

function localUrl(host: string, port: number): string {
  const reachable = host === "0.0.0.0" || host === "::" ? "localhost" : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
}

export function parseConfig(env: Environment): Config {
  const given = readSettings(settings, env);
  if (given.DATABASE_OWNER_URL && !given.DATABASE_URL) {
    throw new SetupError("DATABASE_OWNER_URL is only for migrations and backups. Set DATABASE_URL too.");
  }
  return {
    home: resolve(/* turbopackIgnore: true */ given.DEEDBOOK_HOME ?? defaultHome(env)),
    host: given.HOST,
    port: given.PORT,
    publicUrl: new URL(given.DEEDBOOK_PUBLIC_URL ?? localUrl(given.HOST, given.PORT)).origin,
    databaseUrl: given.DATABASE_URL && driverUrl(given.DATABASE_URL, "DATABASE_URL"),
    ownerUrl: given.DATABASE_OWNER_URL && driverUrl(given.DATABASE_OWNER_URL, "DATABASE_OWNER_URL"),
    metricsToken: given.DEEDBOOK_METRICS_TOKEN,
  };
}

const state = shared<{ config?: Config }>("config", () => ({}));

/** Reads the environment afresh. */
export function loadConfig(): Config {
  state.config = parseConfig(process.env);
  return state.config;
}

export const config = (): Config => state.config ?? loadConfig();
