import type { Action } from "@/lib/domain/action";
import type { Key, Time } from "@/lib/domain/envelope";
import type { TheRecord } from "@/lib/domain/facts";
import type { World } from "@/lib/domain/gate/events";
import type { ActionNeed, CallsNeed, Need, TotalNeed } from "@/lib/domain/history/needs";
import type { Total } from "@/lib/domain/limits/buckets";
import type { WorkingSet } from "./working-set";

/** What the pure gate sees of a working set. */
export class LoadedWorld implements World {
  constructor(
    readonly set: WorkingSet,
    public now: Time,
  ) {}

  action(key: Key): Action | undefined {
    return this.set.action(key);
  }

  has(need: Need): boolean {
    return this.set.has(need);
  }

  record(need: CallsNeed): TheRecord {
    return this.set.record(need);
  }

  total(need: TotalNeed): Total {
    return this.set.total(need);
  }

  recall(need: ActionNeed): Action[] {
    return this.set.recall(need);
  }
}
