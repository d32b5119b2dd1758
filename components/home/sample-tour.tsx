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
    <Notice tone="accent" className="mb-4">
      <strong className="text-accent">This is a sample, and all made up.</strong> Read how{" "}
      <Stop href={withQuery("/search", { q: "rf_8421", go: 1 })}>order 10492 was refunded twice</Stop>, or{" "}
      <Stop href="/approvals">decide a waiting request</Stop>. The menu at the top right leads back to your own
      workspace.
    </Notice>
  );
}
