import type { ReactNode } from "react";

/** A framed table that scrolls sideways on a phone. Fill it with plain `thead` and `tbody`; see `.ledger`. */
export function Table({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <section aria-label={label} tabIndex={0} className="card scrolls-sideways relative overflow-x-auto">
      <table className="ledger">{children}</table>
    </section>
  );
}
