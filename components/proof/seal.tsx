import type { ReactNode } from "react";

export function Seal(): ReactNode {
  return null;
}
