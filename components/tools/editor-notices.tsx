import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";

interface EditorNoticesProps {
  /** The version that the last save made. */
  saved?: number;
  version: number;
  mayEdit: boolean;
  children?: ReactNode;
}

export function EditorNotices({ saved, version, mayEdit, children }: EditorNoticesProps): ReactNode {
  return (
    <div className="mb-6 flex flex-col gap-2 empty:hidden">
      {children}
      {saved === version && (
        <Notice tone="verified" role="status">
          Saved. Version {version} of the catalogue is in force.
        </Notice>
      )}
      {!mayEdit && <Notice>Only an admin can change the catalogue.</Notice>}
    </div>
  );
}
