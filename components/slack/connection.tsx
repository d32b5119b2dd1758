import { Check, Ellipsis, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { connect, disconnect } from "@/app/w/[workspace]/settings/slack/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { Anchor } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { RefreshEvery } from "@/components/ui/refresh-every";
import { Section } from "@/components/ui/section";
import { SLACK_MANIFEST } from "@/lib/domain/notifications/slack-manifest";
import type { SlackStatus } from "@/lib/server/features/notifications/slack/setup";

type App = NonNullable<SlackStatus["app"]>;

function TokenForm({ version, submit, success }: { version: string; submit: string; success?: string }): ReactNode {
  return (
    <ActionForm
      action={connect}
      basedOn={version}
      success={success}
      resetOnSuccess
      className="flex max-w-lg flex-col gap-3"
    >
      <Field
        label="App token"
        hint="Under Basic Information, App-Level Tokens, generate one with the scope connections:write."
      >
        <Input name="appToken" type="password" placeholder="xapp-…" autoComplete="off" required />
      </Field>
      <Field label="Bot token" hint="Under Install App, install it and copy the Bot User OAuth Token.">
        <Input name="botToken" type="password" placeholder="xoxb-…" autoComplete="off" required />
      </Field>
      <Submit>{submit}</Submit>
    </ActionForm>
  );
}

export function SetUpSteps({ tokensVersion }: { tokensVersion: string }): ReactNode {
  return (
    <>
      <p className="mb-6 max-w-3xl">
        Let approvers decide requests in Slack. Deedbook connects out to it, so this server needs no public address.
      </p>
      <div className="grid gap-x-10 lg:grid-cols-2">
        <Section
          title="1. Make the app"
          description={
            <>
              At{" "}
              <Anchor href="https://api.slack.com/apps" target="_blank" rel="noreferrer" className="link underline">
                api.slack.com/apps
              </Anchor>
              , choose Create New App, From a manifest, and paste this. The app can post, and can read no messages.
            </>
          }
        >
          <CodeBlock code={JSON.stringify(SLACK_MANIFEST, null, 2)} label="Copy the manifest" />
        </Section>
        <Section
          title="2. Paste its two tokens"
          description="They are checked with Slack, stored encrypted, and never shown again. You choose a channel next."
        >
          <TokenForm version={tokensVersion} submit="Connect" />
        </Section>
      </div>
    </>
  );
}

const SOCKET: Record<App["socket"]["state"], ReactNode> = {
  listening: <Badge icon={Check}>Listening for clicks</Badge>,
  connecting: (
    <Badge icon={Ellipsis} dashed>
      Connecting
    </Badge>
  ),
  failing: (
    <Badge tone="danger" icon={TriangleAlert}>
      Not connected
    </Badge>
  ),
};

export function ConnectedApp({ app, tokensVersion }: { app: App; tokensVersion: string }): ReactNode {
  const { teamName, socket } = app;
  return (
    <Section title="Slack workspace">
      <div className="card flex flex-col gap-3 p-4">
        <div className="flex flex-wrap items-center gap-2">
          <h3 className="font-semibold wrap-anywhere">{teamName}</h3>
          <span role="status">{SOCKET[socket.state]}</span>
          <div className="flex gap-2 max-sm:basis-full sm:ml-auto">
            <Dialog
              title="Replace the tokens"
              description="With new ones of the same app. Its channels and links stay."
              trigger={<Button size="sm">Replace tokens</Button>}
            >
              <TokenForm version={tokensVersion} submit="Save tokens" success="Saved." />
            </Dialog>
            <Dialog
              title={`Disconnect ${teamName}?`}
              description="Its tokens, channels and links are removed. Its messages stay in Slack, where their buttons do nothing and an erasure can no longer delete them."
              trigger={<Button size="sm">Disconnect</Button>}
            >
              <ActionForm action={disconnect}>
                <Submit variant="danger">Disconnect Slack</Submit>
              </ActionForm>
            </Dialog>
          </div>
        </div>
        {socket.state === "failing" && (
          <Notice tone="danger" title="Clicks in Slack do not reach Deedbook">
            {socket.problem} It connects again as soon as it can.
          </Notice>
        )}
      </div>
      {socket.state !== "listening" && <RefreshEvery ms={2000} />}
    </Section>
  );
}
