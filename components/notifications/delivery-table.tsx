import { Check, Clock, Minus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { DELIVERY_NAMES } from "@/lib/domain/notifications/notice";
import { plural } from "@/lib/domain/words";
import type { DeliveryView } from "@/lib/server/features/notifications/status";

const STATUS: Record<DeliveryView["status"], ReactNode> = {
  delivered: <Badge icon={Check}>Delivered</Badge>,
  pending: (
    <Badge icon={Clock} dashed>
      Waiting
    </Badge>
  ),
  failed: (
    <Badge tone="danger" icon={X}>
      Failed
    </Badge>
  ),
  skipped: <Badge icon={Minus}>Not sent</Badge>,
};

export function DeliveryTable({ deliveries }: { deliveries: DeliveryView[] }): ReactNode {
  return (
    <Table label="Latest deliveries">
      <thead>
        <tr>
          <th className="max-sm:hidden">Queued</th>
          <th>Message</th>
          <th>To</th>
          <th>Result</th>
        </tr>
      </thead>
      <tbody>
        {deliveries.map(({ id, createdAt, type, destination, recipient, status, tries, dueAt, problem }) => (
          <tr key={id}>
            <td className="max-sm:hidden">
              <Time at={createdAt} />
            </td>
            <td className="sm:whitespace-nowrap">{DELIVERY_NAMES[type]}</td>
            <td className="min-w-24 wrap-anywhere sm:min-w-44">{recipient ?? destination}</td>
            <td>
              {STATUS[status]}{" "}
              <span className="text-muted">
                {problem} {tries > 1 && `${plural(tries, "try", "tries")}. `}
                {status === "pending" && problem && (
                  <>
                    Next try <Time at={dueAt} />.
                  </>
                )}
              </span>
            </td>
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
