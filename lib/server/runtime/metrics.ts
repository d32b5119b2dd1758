import { setTimeout as sleep } from "node:timers/promises";
import { and, count, eq, type SQL, sql } from "drizzle-orm";
import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { compiled, type Given, query } from "@/db/queries";
import { logHeads } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { WORKSPACE, workspaces } from "@/db/schema/workspaces";
import { everyWorkspace, installStore } from "@/db/store";
import { waitingWrites } from "@/lib/server/core/write/queue";
import { sealOf } from "@/lib/server/features/proof/seal";
import { operator } from "@/lib/server/platform/caller";
import type { State } from "@/sdk/src/contract";
import { AgentMetrics } from "./agent-metrics";

const QUERY_WITHIN_MS = 2000;

/** What Prometheus reads. Labels come from small fixed sets and the names of workspaces and agents, never from ids. */
const readGauges = compiled((_: Given<object>) => {
  const inState = (state: State): SQL<number> =>
    sql`${query
      .select({ count: count() })
      .from(everyWorkspace(actions))
      .where(and(eq(actions.workspaceId, workspaces.id), sql`${actions.state} = ${sql.raw(`'${state}'`)}`))}`;
  return query
    .select({ ...WORKSPACE, size: logHeads.size, awaiting: inState("awaiting_approval"), unknown: inState("unknown") })
    .from(workspaces)
    .innerJoin(everyWorkspace(logHeads), eq(logHeads.workspaceId, workspaces.id));
});

export class Metrics {
  private readonly registry = new Registry();
  readonly contentType: string = this.registry.contentType;

  private readonly requests = new Histogram({
    name: "deedbook_http_request_duration_seconds",
    help: "How long requests took, by the part of the product that answered.",
    labelNames: ["area", "status"],
    buckets: [0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10],
    registers: [this.registry],
  });
  private readonly databaseUp = this.gauge("database_up", "1 if the database answered this scrape.", []);
  private readonly queue = this.gauge("writes_waiting", "Writes in this node's queue.", []);
  private readonly events = this.gauge("log_events", "Events in the log.", ["workspace"]);
  private readonly verified = this.gauge("log_verified_events", "Events that this node has verified.", ["workspace"]);
  private readonly failed = this.gauge("log_failed", "1 if the log failed verification on this node.", ["workspace"]);
  private readonly actions = this.gauge("actions_waiting", "Actions that wait for a person or a check.", [
    "workspace",
    "state",
  ]);

  private readonly agents = new AgentMetrics(this.gauge.bind(this));

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  observe(area: string, status: number, seconds: number): void {
    this.requests.observe({ area, status }, seconds);
  }

  async text(): Promise<string> {
    const rows = await Promise.race([
      readGauges(installStore(), {}),
      sleep(QUERY_WITHIN_MS, undefined, { ref: false }),
    ]).catch(() => undefined);
    this.queue.set(waitingWrites());
    this.databaseUp.set(rows ? 1 : 0);
    for (const { size, awaiting, unknown, ...row } of rows ?? []) {
      const workspace = row.name;
      const seal = await sealOf(operator(row, "system"));
      this.verified.set({ workspace }, seal.verified);
      this.failed.set({ workspace }, seal.failure ? 1 : 0);
      this.events.set({ workspace }, size);
      this.actions.set({ workspace, state: "awaiting_approval" }, awaiting);
      this.actions.set({ workspace, state: "unknown" }, unknown);
    }
    const callers = (rows ?? []).map(({ id, name, logId, sample }) => operator({ id, name, logId, sample }, "system"));
    await this.agents.refresh(callers);
    return this.registry.metrics();
  }

  private gauge(name: string, help: string, labelNames: string[]): Gauge {
    return new Gauge({ name: `deedbook_${name}`, help, labelNames, registers: [this.registry] });
  }
}
