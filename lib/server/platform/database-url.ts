import { SetupError } from "@/lib/setup-error";

/** They tune Prisma's pool, node-postgres or libpq. The driver would pass them to PostgreSQL, which refuses them. */
const FOR_OTHER_CLIENTS = [
  "pgbouncer",
  "schema",
  "sslaccept",
  "connection_limit",
  "pool_timeout",
  "socket_timeout",
  "statement_cache_size",
  "supa",
  "uselibpqcompat",
  "gssencmode",
  "keepalives",
  "keepalives_idle",
  "keepalives_interval",
  "keepalives_count",
];

/** A URL as hosting services print it, in the driver's own terms. `variable` names it in an error. */
export function driverUrl(url: string, variable: string): string {
  const start = url.indexOf("?");
  const params = new URLSearchParams(start < 0 ? "" : url.slice(start));
  if (!FOR_OTHER_CLIENTS.some((name) => params.has(name))) return url;

  const schema = params.get("schema") ?? "public";
  if (schema !== "public") {
    throw new SetupError(
      `${variable} names the schema "${schema}". Deedbook needs a database of its own, and uses "public".`,
    );
  }
  if (params.get("pgbouncer") === "true" && !params.has("prepare")) params.set("prepare", "false");
  if (params.get("sslaccept") === "strict") params.set("sslmode", "verify-full");
  for (const name of FOR_OTHER_CLIENTS) params.delete(name);
  return `${url.slice(0, start)}${params.size > 0 ? `?${params}` : ""}`;
}
