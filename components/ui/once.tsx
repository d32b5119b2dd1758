import { setTimeout as sleep } from "node:timers/promises";
import { type ReactNode, Suspense } from "react";

const PATIENCE_MS = 50;

/** Gives slow work a moment, so that a page with little to sum arrives whole and nothing in it shifts. */
export const briefly = (...work: unknown[]): Promise<unknown> => Promise.race([Promise.all(work), sleep(PATIENCE_MS)]);

interface OnceProps<Value> {
  of: Promise<Value>;
  meanwhile?: ReactNode;
  children(value: Value): ReactNode;
}

const Arrived = async <Value,>({ of, children }: OnceProps<Value>): Promise<ReactNode> => children(await of);

/** A part of a page that follows the rest. When the same page is shown again, the old part stays until the new has come. */
export function Once<Value>(props: OnceProps<Value>): ReactNode {
  return (
    <Suspense fallback={props.meanwhile}>
      <Arrived {...props} />
    </Suspense>
  );
}
