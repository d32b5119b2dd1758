/** The look of a small panel that opens under its button. */
export const POPOVER =
  "z-40 flex max-h-(--radix-popover-content-available-height) animate-appear flex-col gap-3 overflow-y-auto rounded-md border bg-raised p-3 text-ink shadow-overlay";
