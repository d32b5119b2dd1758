import { Ban, CircleStop, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { retry, sendTest } from "@/app/w/[workspace]/settings/notifications/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Badge } from "@/components/ui/badge";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { CHANNELS } from "@/lib/domain/notifications/channels";
import { plural } from "@/lib/domain/words";
import type { DestinationView } from "@/lib/server/features/notifications/status";
import { EditDestination } from "./destination-dialogs";
import { TOPIC_NAMES } from "./labels";

const HEALTH: Record<DestinationView["health"], ReactNode> = {
  working: null,
  failing: (
    <Badge tone="danger" icon={TriangleAlert}>
      Failing
    </Badge>
  ),
  stopped: (
    <Badge tone="danger" icon={CircleStop}>
      Stopped by the receiver
    </Badge>
  ),
  forbidden: (
    <Badge tone="waiting" icon={Ban}>
      Region forbidden
    </Badge>
  ),
};

export function DestinationCard({ destination }: { destination: DestinationView }): ReactNode {
  const {
    id,
    name,
    channel,
    host,
    recipients,
    region,
    topics,
    fields,
    approverGroup,
    health,
    troubled,
    problem,
    behind,
  } = destination;
  const which = <input type="hidden" name="id" value={id} />;
  return (
    <article aria-label={name} className="card flex flex-col gap-3 p-4">
      <div className="flex flex-wrap items-center gap-2">
        <h3 className="font-semibold wrap-anywhere">{name}</h3>
        {HEALTH[health]}
        <span className="ml-auto">
          <EditDestination destination={destination} />
        </span>
      </div>
      <Facts>
        <Fact label={CHANNELS[channel].name}>{host ?? (recipients.join(", ") || "The members concerned")}</Fact>
        <Fact label="Sends">{topics.map((topic) => TOPIC_NAMES[topic]).join(" · ")}</Fact>
        <Fact label="Group">{approverGroup}</Fact>
        <Fact label="Fields">{fields.join(", ") || "None: only that something happened, and a link"}</Fact>
        <Fact label="Region">{region}</Fact>
        <Fact label="Stream">{behind ? `${plural(behind, "event")} behind` : null}</Fact>
      </Facts>
      {troubled > 0 && (
        <Notice tone="danger" title={`${plural(troubled, "message has", "messages have")} not arrived`}>
          {problem}
        </Notice>
      )}
      <div className="flex flex-wrap items-start gap-2">
        {(troubled > 0 || health === "stopped") && (
          <ActionForm action={retry}>
            {which}
            <Submit size="sm" variant="secondary">
              Try again now
            </Submit>
          </ActionForm>
        )}
        <ActionForm action={sendTest} success="The test message was accepted.">
          {which}
          <Submit size="sm" variant="secondary">
            Send a test
          </Submit>
        </ActionForm>
      </div>
    </article>
  );
}
