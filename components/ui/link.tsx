"use client";

import NextForm from "next/form";
import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { inWorkspace } from "@/lib/workspace-path";
import { useWorkspace } from "./navigation";

// Pages write plain paths, such as "/actions". These three put the page's own workspace before them.

export function Link({ href, ...props }: ComponentProps<typeof NextLink> & { href: string }): ReactNode {
  return <NextLink href={inWorkspace(useWorkspace(), href)} {...props} />;
}

/** A link that the browser follows by itself: a download, a place on this page, another site or a full load. */
export function Anchor({ href, ...props }: ComponentProps<"a"> & { href: string }): ReactNode {
  return <a href={inWorkspace(useWorkspace(), href)} {...props} />;
}

/** A form that opens `action` with its fields as the query. */
export function QueryForm({ action, ...props }: ComponentProps<typeof NextForm> & { action: string }): ReactNode {
  return <NextForm action={inWorkspace(useWorkspace(), action)} {...props} />;
}
