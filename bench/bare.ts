import { asOwner } from "@/lib/server/runtime/install";
import { percentile, type Reference, secondsFor, timings } from "./measure";
import { Random } from "./random";
import { sentence } from "./shop";

const ROWS = 100_000;
const BATCH = 500;

export interface Bare {
  insert: Reference;
  commit: Reference;
}

/** What the same database does with no product in front: 600-byte rows under five indexes, on one connection. */
export function measureBare(seed: number): Promise<Bare> {
  const random = new Random(seed);
  let seq = 0;
  const row = () => ({
    seq: seq++,
    id: random.hex(24),
    trace: random.hex(32),
    action: random.hex(20),
    at: new Date(Date.UTC(2026, 0, 1) + seq * 1000),
    body: sentence(random, 100).slice(0, 500),
  });
  const batches = Array.from({ length: ROWS / BATCH }, () => Array.from({ length: BATCH }, row));
  return asOwner(async (owner) => {
    await owner.unsafe(`
      create table bare (seq bigint primary key, id text unique, trace text, action text, at timestamptz, body text);
      create index on bare (trace); create index on bare (action); create index on bare (at)`);
    const values = (count: number): string =>
      Array.from({ length: count }, (_, at) => `(${[1, 2, 3, 4, 5, 6].map((column) => `$${at * 6 + column}`)})`).join();
    const [many, one] = [`insert into bare values ${values(BATCH)}`, `insert into bare values ${values(1)}`];
    const seconds = await secondsFor(batches, 1, (batch) =>
      owner.unsafe(many, batch.flatMap(Object.values), { prepare: true }),
    );
    const commits = await timings(1000, () => owner.unsafe(one, Object.values(row()), { prepare: true }));
    await owner`drop table bare`;
    return {
      insert: { name: "bare INSERT", value: ROWS / seconds },
      commit: { name: "bare commit", value: percentile(commits, 50) },
    };
  });
}
