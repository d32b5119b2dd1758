/** Something that whoever runs Deedbook must mend. The message names the fix, and is printed with no stack. */
export class SetupError extends Error {
  override readonly name = "SetupError";
}
