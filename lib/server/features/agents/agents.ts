import { addTo } from "@/lib/domain/collections";
import { type Cell, CHANGES, countOf } from "@/lib/domain/measures";
import { isSameRelease, type Release, type SeenRelease } from "@/lib/domain/releases";
import { type Days, inBars } from "@/lib/domain/trend";
import type { Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { filterText } from "@/lib/server/platform/filters";
import { listPauses, type PauseReply } from "../pauses/pauses";
import { readCells, readDailyChanges, readReleases } from "./cells";
import { listVerdicts, type Verdict } from "./verdicts";

/** A version over its whole life. */
export interface Version extends SeenRelease {
  cells: Cell[];
  verdict?: Verdict;
  paused: boolean;
}

/** Whether one pause holds every change of this agent, or of this version of it. */
const isPaused = (pauses: PauseReply[], { agent, version }: Pick<Release, "agent"> & Partial<Release>): boolean =>
  pauses.some(
    (pause) =>
      (pause.tool ?? pause.operation ?? pause.kind ?? pause.tenant_id ?? pause.limit) === null &&
      (pause.agent ?? agent) === agent &&
      (pause.agent_version ?? version) === version,
  );

async function asVersions(caller: Caller, releases: SeenRelease[], verdicts: Verdict[]): Promise<Version[]> {
  const [first] = releases;
  if (!first) return [];
  const scope = { agent: first.agent, agent_version: releases.map(({ version }) => version), from: first.firstDay };
  const [cells, pauses] = await Promise.all([readCells(caller, scope, "release"), listPauses(caller)]);
  return releases.map((release) => ({
    ...release,
    cells: cells.filter((cell) => isSameRelease(cell, release)),
    verdict: verdicts.find((verdict) => isSameRelease(verdict, release)),
    paused: isPaused(pauses, release),
  }));
}

/** A version that is called out and that nobody has resolved, beside the one that it was compared with. */
export interface Callout {
  verdict: Verdict;
  newer: Version;
  older: Version;
}

const MOST_CALLOUTS = 3;

/** The newest few. The rest are among the findings. */
export async function listCallouts(caller: Caller, verdicts: Verdict[]): Promise<Callout[]> {
  async function calloutOf(verdict: Verdict): Promise<Callout[]> {
    const { agent, version, baseline } = verdict;
    const both = await asVersions(
      caller,
      await readReleases(caller, { agent, agent_version: [version, baseline] }),
      verdicts,
    );
    const [newer, older] = [version, baseline].map((name) => both.find((one) => one.version === name));
    return newer && older ? [{ verdict, newer, older }] : [];
  }
  const shown = verdicts.filter(({ open }) => open).slice(0, MOST_CALLOUTS);
  return (await Promise.all(shown.map(calloutOf))).flat();
}

const SIDE_BY_SIDE = 5;

export interface AgentView {
  paused: boolean;
  /** Every version, oldest first. */
  releases: SeenRelease[];
  /** Those that are shown side by side, oldest first. */
  versions: Version[];
  verdicts: Verdict[];
}

/** With `upTo`, the versions shown end with that one instead of the latest. */
export async function readAgent(caller: Caller, agent: string, upTo?: string): Promise<AgentView> {
  const releases = agent && filterText.safeParse(agent).success ? await readReleases(caller, { agent }) : [];
  if (releases.length === 0) throw notFound("agent");
  const [all, pauses] = await Promise.all([listVerdicts(caller), listPauses(caller)]);
  const verdicts = all.filter((verdict) => verdict.agent === agent);
  const end = releases.findIndex(({ version }) => version === upTo) + 1 || releases.length;
  const versions = await asVersions(caller, releases.slice(0, end).slice(-SIDE_BY_SIDE), verdicts);
  return { paused: isPaused(pauses, { agent }), releases, versions, verdicts };
}

export interface AgentLine {
  /** '' for the calls that named none. */
  agent: string;
  cells: Cell[];
  /** Its changes in each bar of the period. */
  trend: number[];
  /** Those in use in the period, oldest first. */
  versions: (SeenRelease & { worse: boolean; paused: boolean })[];
  paused: boolean;
}

/** The agents that acted in a period, the busiest first. */
export async function listAgents(caller: Caller, period: Days): Promise<AgentLine[]> {
  const [releases, cells, daily, verdicts, pauses] = await Promise.all([
    readReleases(caller, period),
    readCells(caller, period, "agent"),
    readDailyChanges(caller, period),
    listVerdicts(caller),
    listPauses(caller),
  ]);
  const byAgent = new Map<string, SeenRelease[]>();
  for (const release of releases) addTo(byAgent, release.agent, release);
  const lines = [...byAgent].map(([agent, own]): AgentLine => {
    const days = daily.filter((day) => day.agent === agent);
    return {
      agent,
      cells: cells.filter((cell) => cell.agent === agent),
      trend: inBars(days, period).map(({ rows }) => rows.reduce((sum, { changes }) => sum + changes, 0)),
      versions: own.map((release) => ({
        ...release,
        worse: verdicts.some((verdict) => !verdict.accepted && isSameRelease(verdict, release)),
        paused: isPaused(pauses, release),
      })),
      paused: isPaused(pauses, { agent }),
    };
  });
  return lines.sort((a, b) => countOf(b.cells, CHANGES) - countOf(a.cells, CHANGES) || a.agent.localeCompare(b.agent));
}
