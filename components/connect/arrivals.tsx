import { RadioTower } from "lucide-react";
import type { ReactNode } from "react";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { RelativeTime } from "@/components/ui/time";
import { links } from "@/lib/links";
import type { Arrival } from "@/lib/server/features/import/arrivals";

function Row({ event_type, tool, agent, recorded_at, opens }: Arrival): ReactNode {
  const name = <span className="font-mono text-xs">{event_type}</span>;
  return (
    <li className="flex min-h-9 flex-wrap items-center gap-x-3 px-3 py-1.5 text-sm">
      {opens ? (
        <Link href={links[opens.as](opens.id)} prefetch={false} className="link">
          {name}
        </Link>
      ) : (
        name
      )}
      <span className="min-w-0 wrap-anywhere">
        {tool}
        {agent && <span className="text-muted"> by {agent}</span>}
      </span>
      <span className="ml-auto text-muted">
        <RelativeTime at={recorded_at} />
      </span>
    </li>
  );
}

export function Arrivals({ arrivals }: { arrivals: Arrival[] }): ReactNode {
  return (
    <>
      <p role="status" className="sr-only">
        {arrivals.length > 0 && "Events have arrived."}
      </p>
      {arrivals.length === 0 ? (
        <EmptyState
          icon={RadioTower}
          title="Waiting for the first event"
          description="It shows here as soon as it is stored."
        />
      ) : (
        <ul aria-label="Newest events" className="card divide-y divide-line">
          {arrivals.map((arrival) => (
            <Row key={arrival.seq} {...arrival} />
          ))}
        </ul>
      )}
    </>
  );
}
