// A function that serves every table meets rows of every shape, and V8 then looks each field up the slow way.
// So each statement gets a function of its own. Only the names of fields in our own source go into its text.

type Row = Record<string, unknown>;

/** Makes a row of a result's cells. A null stays null. */
export function rowReader(fields: { name: string; read(cell: unknown): unknown }[]): (cells: unknown[]) => Row {
  const members = fields.map(
    ({ name }, at) => `${JSON.stringify(name)}: cells[${at}] === null ? null : read${at}(cells[${at}])`,
  );
  const make = new Function(...fields.map((_, at) => `read${at}`), `return (cells) => ({ ${members.join(", ")} });`);
  return make(...fields.map(({ read }) => read));
}

/** Makes cells of a row. A field that is null or missing becomes `nothing`. */
export function rowWriter(
  fields: { name: string; write(value: never): unknown }[],
  nothing: string | null,
): (row: object) => unknown[] {
  const cells = fields.map(({ name }, at) => {
    const value = `row[${JSON.stringify(name)}]`;
    return `${value} == null ? nothing : write${at}(${value})`;
  });
  const make = new Function(
    "nothing",
    ...fields.map((_, at) => `write${at}`),
    `return (row) => [${cells.join(", ")}];`,
  );
  return make(nothing, ...fields.map(({ write }) => write));
}
