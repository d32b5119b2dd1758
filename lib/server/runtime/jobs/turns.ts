import type { Workspace } from "@/lib/server/platform/caller";

export interface Head extends Workspace {
  /** Rises with every event and every change of settings. */
  changes: number;
}

/** How many resting workspaces get a turn in each round: those that rested longest, and those that changed last. */
const RESTED_A_ROUND = 1;
const RECENT_A_ROUND = 3;

/**
 * Chooses the workspaces for each round of one job: those that have changed or have work due, and a few of the rest.
 * So idle workspaces cost the same however many there are, and each still gets a turn in the end.
 */
export class Turns {
  private readonly last = new Map<number, { changes: number; changedIn: number; ranIn: number; hasMore: boolean }>();
  private round = 0;

  /** `due` is undefined for a job that cannot tell, whose work is likeliest where something happened lately. */
  next(heads: readonly Head[], due: readonly number[] | undefined): Head[] {
    this.round += 1;
    const resting = heads.flatMap((head) => {
      const last = this.last.get(head.id);
      return last?.changes === head.changes && !last.hasMore && !due?.includes(head.id) ? { id: head.id, ...last } : [];
    });
    const woken = [
      ...resting.toSorted((a, b) => a.ranIn - b.ranIn).slice(0, RESTED_A_ROUND),
      ...resting.toSorted((a, b) => b.changedIn - a.changedIn).slice(0, due ? 0 : RECENT_A_ROUND),
    ];
    const passedOver = new Set(resting.flatMap((one) => (woken.includes(one) ? [] : one.id)));
    return heads.filter(({ id }) => !passedOver.has(id));
  }

  ran({ id, changes }: Head, hasMore: boolean): void {
    const last = this.last.get(id);
    const changedIn = last?.changes === changes ? last.changedIn : this.round;
    this.last.set(id, { changes, changedIn, ranIn: this.round, hasMore });
  }
}
