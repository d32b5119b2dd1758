"use client";

import { useParams, usePathname as useWholePathname, useRouter as useWholeRouter } from "next/navigation";
import { useMemo } from "react";
import { inWorkspace, withoutWorkspace, workspaceIn } from "@/lib/workspace-path";

type Router = Pick<ReturnType<typeof useWholeRouter>, "push" | "replace" | "refresh">;

/** The workspace that this page's address names. The pages for signing in have none. */
export const useWorkspace = (): string | undefined => useParams<{ workspace?: string }>().workspace;

/** The page's path below its workspace, such as `/actions`. */
export const usePathname = (): string => withoutWorkspace(useWholePathname());

/** Next's router, for paths below this page's workspace. */
export function useRouter(): Router {
  const router = useWholeRouter();
  const workspace = useWorkspace();
  return useMemo(
    () => ({
      push: (path, options) => router.push(inWorkspace(workspace, path), options),
      replace: (path, options) => router.replace(inWorkspace(workspace, path), options),
      refresh: () => router.refresh(),
    }),
    [router, workspace],
  );
}

/** A path's address in this window's workspace, for a request that a script makes. */
export const here = (path: string): string => inWorkspace(workspaceIn(location.pathname), path);

export const fetchHere = (path: string, init?: RequestInit): Promise<Response> => fetch(here(path), init);
