import type { Store } from "@/db/store";
import { type Action, isRead } from "@/lib/domain/action";
import { inBatches } from "@/lib/domain/collections";
import type { Envelope, Key } from "@/lib/domain/envelope";
import { compareCalls, type RecordedCall, type TheRecord } from "@/lib/domain/facts";
import { tellingOf } from "@/lib/domain/telling";
import type { Workspace } from "@/lib/server/platform/caller";
import { readThread, recordedCallOf, type Thread, type ThreadQuestion } from "../log/thread";

/** Each may hold megabytes, so more are read only once these have been weighed. */
const THREADS_AT_ONCE = 16;

const nameOf = ({ by, key, sources }: ThreadQuestion): string => JSON.stringify([by, key, sources]);

/** An action that the transaction has added to. */
export interface Changed {
  action: Action;
  envelopes: Envelope[];
}

/** The threads that one transaction has read for rules' facts. */
export class EarlierCalls {
  private readonly threads = new Map<string, Thread | undefined>();

  /** `spend` is told the weight of each thread that is read, and may refuse it. */
  constructor(
    private readonly store: Store,
    private readonly workspace: Workspace,
    private readonly spend: (weight: number) => void,
  ) {}

  has(question: ThreadQuestion): boolean {
    return this.threads.get(nameOf(question)) !== undefined;
  }

  /** Asks at once, so that its queries travel with whatever was asked just before. */
  async load(questions: readonly ThreadQuestion[]): Promise<void> {
    const fresh = questions.filter((one) => !this.threads.has(nameOf(one)) && this.threads.set(nameOf(one), undefined));
    for (const [some] of inBatches(fresh, THREADS_AT_ONCE)) await Promise.all(some.map((one) => this.read(one)));
  }

  private async read(question: ThreadQuestion): Promise<void> {
    const thread = await readThread(this.store, this.workspace, question);
    this.spend(thread.weight);
    this.threads.set(nameOf(question), thread);
  }

  /**
   * A change that this very commit began or ended makes facts lapse like any other, so that two racing calls cannot
   * both rest on one look-up. A result in this commit is no fact yet: its caller has had no answer.
   */
  recordOf(asking: Key, questions: readonly ThreadQuestion[], changed: readonly Changed[]): TheRecord {
    const threads = questions.map((question) => this.threads.get(nameOf(question)));
    const calls = new Map<Key, RecordedCall>();
    for (const thread of threads) {
      if (!thread) throw new Error("The need for earlier calls was not declared.");
      for (const { call } of thread.actions) calls.set(call.key, call);
    }
    for (const { action, envelopes } of changed) {
      const isAlongside = questions.some(({ by, key }) => action[by] === key);
      if (!isAlongside || isRead(action) || calls.get(action.key)?.state === "succeeded") continue;
      const call = recordedCallOf(action, tellingOf(envelopes));
      calls.set(action.key, call.state === "succeeded" ? { ...call, state: "maybe" } : call);
    }
    calls.delete(asking);
    return { calls: [...calls.values()].sort(compareCalls), more: threads.some((thread) => thread?.more) };
  }
}
