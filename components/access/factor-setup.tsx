"use client";

import { type ReactNode, useState } from "react";
import { begin, finish } from "@/app/(auth)/second-factor/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { buttonClass } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Anchor } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { CodeField, ProofFields } from "./code-field";

type Setup = NonNullable<Awaited<ReturnType<typeof begin>>["data"]>;

const FORM = "flex flex-col gap-4 [&_input]:min-h-10";

/** Black on white in dark mode too, as scanners expect. */
function QrCode({ squares }: { squares: boolean[][] }): ReactNode {
  const path = squares.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ""))).join("");
  return (
    <svg
      role="img"
      aria-label="QR code for your authenticator app"
      viewBox={`0 0 ${squares.length} ${squares.length}`}
      shapeRendering="crispEdges"
      className="mx-auto size-52 rounded-md border bg-[#fff]"
    >
      <path d={path} fill="#000" />
    </svg>
  );
}

interface FactorSetupProps {
  email: string;
  why: string;
  /** They have a second factor already. */
  replaces: boolean;
  /** The path to open afterwards. */
  next: string;
  /** Ways out, shown until the factor is on. */
  children: ReactNode;
}

export function FactorSetup({ email, why, replaces, next, children }: FactorSetupProps): ReactNode {
  const [setup, setSetup] = useState<Setup>();
  const [recoveryCodes, setRecoveryCodes] = useState<string[]>();

  if (recoveryCodes) {
    return (
      <>
        <PageHeader
          title="Keep your recovery codes"
          description="Your second factor is on. If you lose the app, each of these signs you in once. They are not shown again."
        />
        <CodeBlock code={recoveryCodes.join("\n")} label="Copy the codes" />
        <Anchor href={next} className={buttonClass({ variant: "primary", size: "lg", className: "mt-4 w-full" })}>
          I have saved them
        </Anchor>
      </>
    );
  }
  if (setup) {
    return (
      <>
        <PageHeader title="Add it to your app" description="Scan this with any authenticator app, or type the key." />
        <ActionForm key="finish" action={finish} onSuccess={setRecoveryCodes} className={FORM}>
          <QrCode squares={setup.squares} />
          <CodeBlock code={setup.secret.replace(/.{4}(?=.)/g, "$& ")} label="Copy the key" />
          <Anchor href={setup.uri} className="link text-sm sm:hidden">
            Open in an app on this phone
          </Anchor>
          <input type="hidden" name="ticket" value={setup.ticket} />
          <CodeField label="The code that it shows" hint="Turning it on signs you out everywhere else." />
          <Submit size="lg" className="w-full">
            Turn it on
          </Submit>
        </ActionForm>
        {children}
      </>
    );
  }
  return (
    <>
      <PageHeader
        title={replaces ? "Replace your second factor" : "Set up a second factor"}
        description={replaces ? "Your present app and recovery codes work until the new app is confirmed." : why}
      />
      <ActionForm key="begin" action={begin} onSuccess={setSetup} className={FORM}>
        <ProofFields email={email} withCode={replaces} />
        <Submit size="lg" className="w-full">
          Continue
        </Submit>
      </ActionForm>
      {children}
    </>
  );
}
