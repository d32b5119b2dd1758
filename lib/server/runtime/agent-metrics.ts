import type { Gauge } from "prom-client";
import { addTo } from "@/lib/domain/collections";
import * as measures from "@/lib/domain/measures";
import { isSameRelease } from "@/lib/domain/releases";
import { addDays, dayOf } from "@/lib/domain/trend";
import { type CellBy, readCells } from "@/lib/server/features/agents/cells";
import { listVerdicts, type Verdict } from "@/lib/server/features/agents/verdicts";
import type { Caller } from "@/lib/server/platform/caller";

const { CHANGES, countOf, fractionOf, GATE_STOPS, RATES, shareIn, sumsOf, waitsIn, WENT_THROUGH } = measures;

const DAYS = 7;
/** An agent names itself, so its names must not be able to flood Prometheus. */
const MOST_VERSIONS = 20;
const MOST_CURRENCIES = 5;

const GAUGES = {
  changes: ["Changes in the last 7 UTC days."],
  rate: ["A share of those 7 days' actions, from 0 to 1.", "rate"],
  money_moved_minor: ["What took effect in those 7 days, in minor units.", "currency"],
  gate_stops: ["Changes that the gate held or prevented in those 7 days.", "stop"],
  decision_seconds: ["Half of people's decisions in those 7 days took less than this."],
  worse: ["1 if the version is worse than the one before beyond chance, and nobody has resolved that."],
} satisfies Record<string, [help: string, ...labels: string[]]>;
type Name = keyof typeof GAUGES;

type Sample = [name: Name, value: number | undefined, labels?: Record<string, string>];

function samplesOf(cells: measures.Cell[], isWorse: boolean): Sample[] {
  const rates = Object.keys(RATES) as measures.RateId[];
  const moved = sumsOf(cells, WENT_THROUGH, "paidMinor").slice(0, MOST_CURRENCIES);
  const { median } = waitsIn(cells);
  return [
    ["changes", countOf(cells, CHANGES)],
    ...rates.map((rate): Sample => ["rate", fractionOf(shareIn(cells, rate)), { rate }]),
    ...moved.map(({ minor, currency }): Sample => ["money_moved_minor", minor, { currency }]),
    ...Object.entries(GATE_STOPS).map(([stop, { rows }]): Sample => ["gate_stops", countOf(cells, rows), { stop }]),
    ["decision_seconds", median && median.underMs / 1000],
    ["worse", Number(isWorse)],
  ];
}

/** The figures of the agents' pages, for each workspace's busiest versions. */
export class AgentMetrics {
  private readonly gauges = new Map<string, Gauge>();

  constructor(gauge: (name: string, help: string, labelNames: string[]) => Gauge) {
    for (const [name, [help, ...labels]] of Object.entries(GAUGES)) {
      this.gauges.set(name, gauge(`agent_${name}`, help, ["workspace", "agent", "version", ...labels]));
    }
  }

  /** Everything is read before any gauge is emptied, so that two scrapes at once each see whole figures. */
  async refresh(callers: Caller[]): Promise<void> {
    const to = dayOf(Date.now());
    const read: [string, CellBy<"release">[], Verdict[]][] = [];
    for (const caller of callers) {
      const cells = await readCells(caller, { from: addDays(to, 1 - DAYS), to }, "release");
      if (cells.length > 0) read.push([caller.workspace.name, cells, await listVerdicts(caller)]);
    }
    for (const gauge of this.gauges.values()) gauge.reset();
    for (const found of read) this.set(...found);
  }

  private set(workspace: string, cells: CellBy<"release">[], verdicts: Verdict[]): void {
    const byRelease = new Map<string, CellBy<"release">[]>();
    for (const cell of cells) addTo(byRelease, `${cell.agent}\n${cell.version}`, cell);
    const busiest = [...byRelease.values()].sort((a, b) => countOf(b, {}) - countOf(a, {})).slice(0, MOST_VERSIONS);
    for (const own of busiest) {
      const { agent = "", version = "" } = own[0] ?? {};
      const isWorse = verdicts.some((verdict) => verdict.open && isSameRelease(verdict, { agent, version }));
      for (const [name, value, labels] of samplesOf(own, isWorse)) {
        if (value !== undefined) this.gauges.get(name)?.set({ workspace, agent, version, ...labels }, value);
      }
    }
  }
}
