/** Where a call keeps the arguments that were recorded without their names. */
export const POSITIONAL = "*args";
