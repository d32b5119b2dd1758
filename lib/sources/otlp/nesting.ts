/** What is needed to tell whether two tool spans are of one call. It can be had from a span or from its stored event. */
export interface Sighting {
  spanId: string;
  parentId?: string;
  /** Who wrote the span. One call has at most one from each. */
  layer: string;
  tool: string;
  callId?: string;
  startMs: number;
  endMs: number;
  /** Known for a stored span, and for one that names a gated attempt. */
  attempt?: { action_id: string; attempt_id: string };
}

/** How far the clocks of an MCP client and its server may differ. */
const CLOCK_SKEW_MS = 50;
/** How many spans that start next are tried as another's inner span. It keeps a huge trace's cost linear. */
const NEIGHBOURS = 64;

const isMcp = (span: Sighting): boolean => span.layer.startsWith("mcp");

/** Frameworks put the MCP server's name in front of its tools' names. */
function sameTool(a: Sighting, b: Sighting): boolean {
  if (a.tool === b.tool) return true;
  const [short, long] = a.tool.length < b.tool.length ? [a, b] : [b, a];
  return isMcp(short) && long.tool.endsWith(short.tool) && /[-_.:/]/.test(long.tool.at(-short.tool.length - 1) ?? "");
}

const encloses = (outer: Sighting, inner: Sighting): boolean =>
  outer.startMs - CLOCK_SKEW_MS <= inner.startMs && inner.endMs <= outer.endMs + CLOCK_SKEW_MS;

/** How unlikely it is that two spans are of one call: 0 is certain, and nothing means that they are not. */
function distance(a: Sighting, b: Sighting): number | undefined {
  if (!sameTool(a, b) || (a.callId && b.callId && a.callId !== b.callId)) return undefined;
  if (a.parentId === b.spanId || b.parentId === a.spanId) return 0;
  if (a.layer === b.layer || !(encloses(a, b) || encloses(b, a))) return undefined;
  if (a.callId && b.callId) return 1;
  // Transport spans may lie between an MCP span and the one around it, so its parent proves nothing.
  const areSiblings = a.parentId === b.parentId;
  if (areSiblings || !(isMcp(a) || isMcp(b))) return undefined;
  return 2 + Math.abs(a.startMs - b.startMs) + Math.abs(a.endMs - b.endMs);
}

function likelyPairs(spans: readonly Sighting[]): [Sighting, Sighting][] {
  const byId = new Map(spans.map((span) => [span.spanId, span]));
  const byStart = spans.toSorted((a, b) => a.startMs - b.startMs);
  const pairs: { pair: [Sighting, Sighting]; distance: number }[] = [];
  byStart.forEach((span, index) => {
    for (const other of [byId.get(span.parentId ?? ""), ...byStart.slice(index + 1, index + 1 + NEIGHBOURS)]) {
      const apart = other && distance(span, other);
      if (other && apart !== undefined) pairs.push({ pair: [span, other], distance: apart });
    }
  });
  return pairs.sort((a, b) => a.distance - b.distance).map(({ pair }) => pair);
}

const sameAttempt = (a: Sighting, b: Sighting): boolean =>
  a.attempt?.action_id === b.attempt?.action_id && a.attempt?.attempt_id === b.attempt?.attempt_id;

/** Two spans from one layer are two calls, unless one is directly inside the other. */
const conflict = (a: Sighting, b: Sighting): boolean =>
  (a.layer === b.layer && a.parentId !== b.spanId && b.parentId !== a.spanId) ||
  (a.attempt !== undefined && b.attempt !== undefined && !sameAttempt(a, b));

/** Sorts the tool spans of one trace into calls. */
export function groupByCall(spans: readonly Sighting[]): Sighting[][] {
  const calls = new Map<Sighting, Sighting[]>();
  const byAttempt = new Map<string, Sighting[]>();
  for (const span of spans) {
    const name = span.attempt && JSON.stringify([span.attempt.action_id, span.attempt.attempt_id]);
    const call = (name && byAttempt.get(name)) || [];
    call.push(span);
    calls.set(span, call);
    if (name) byAttempt.set(name, call);
  }
  for (const [a, b] of likelyPairs(spans)) {
    const [ours = [], theirs = []] = [calls.get(a), calls.get(b)];
    if (ours === theirs || ours.some((one) => theirs.some((other) => conflict(one, other)))) continue;
    ours.push(...theirs);
    for (const span of theirs) calls.set(span, ours);
  }
  return [...new Set(calls.values())];
}
