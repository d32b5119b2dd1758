import type { ReactNode } from "react";
import { Notice } from "./notice";
import { SkeletonRows } from "./skeleton";

interface LoadedProps<Data> {
  data?: Data;
  error?: string;
  children: (data: Data) => ReactNode;
}

/** The three states of `useJson`. */
export function Loaded<Data>({ data, error, children }: LoadedProps<Data>): ReactNode {
  if (error) {
    return (
      <Notice tone="danger" role="alert">
        {error}
      </Notice>
    );
  }
  return data === undefined ? <SkeletonRows /> : children(data);
}
