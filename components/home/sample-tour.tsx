import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { withQuery } from "@/lib/links";

const Stop = ({ href, children }: { href: string; children: ReactNode }): ReactNode => (
  <Link href={href} prefetch={false} className="link">
    {children}
  </Link>
);

export function SampleTour(): ReactNode {
  return (
    <Notice tone="accent" title="This is a sample: the shop, its staff and its customers are made up" className="mb-6">
      Read how <Stop href={withQuery("/search", { q: "rf_8421", go: 1 })}>order 10492 was refunded twice</Stop>, see{" "}
      <Stop href="/questions/unknown-rate?split=true">which release went wrong</Stop>, or{" "}
      <Stop href="/approvals">decide a waiting request</Stop>. The menu at the top right leads back to your own
      workspace.
    </Notice>
  );
}
