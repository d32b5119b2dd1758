"use client";

import {
  type ColumnDef,
  columnVisibilityFeature,
  functionalUpdate,
  type Header,
  type RowData,
  rowSortingFeature,
  type Table as TableOf,
  tableFeatures,
  useTable,
} from "@tanstack/react-table";
import { ArrowDown, ArrowUp, ChevronsUpDown, Settings2 } from "lucide-react";
import { Popover } from "radix-ui";
import { type MouseEvent, type ReactNode, useMemo } from "react";
import { capitalize } from "@/lib/domain/words";
import { Button, buttonClass } from "./button";
import { cx } from "./cx";
import { Choice, Field, Select } from "./field";
import { useListView } from "./list-view";
import { POPOVER } from "./popover";
import { Table } from "./table";
import { useZone, zoneWords } from "./time";

interface ColumnMeta {
  /** For the header and each cell: `numeric` or a width. On a phone `lead` has its own line, and `spare` must be chosen. */
  className?: string;
  /** A screen reader names each row by it. */
  namesRow?: boolean;
  /** It is hidden until it is chosen. */
  optional?: boolean;
  /** Its two orders in words, ascending first. */
  orders?: [string, string];
}

const features = tableFeatures({ rowSortingFeature, columnVisibilityFeature, columnMeta: {} as ColumnMeta });

/** One with `enableSorting` needs an accessor, and an id that its list's server can sort by. */
export type Column<Row extends RowData> = ColumnDef<typeof features, Row> & { id: string };

interface DataTableProps<Row extends RowData> {
  label: string;
  /** Keep these the same from one render to the next. */
  columns: Column<Row>[];
  rows: Row[];
  rowId: (row: Row) => string;
  /** Shown above the table, beside its menu. */
  caption?: ReactNode;
  isMarked?: (id: string) => boolean;
  /** A click anywhere on the row. Keep a link or a button in the row for the keyboard. */
  onRowClick?: (row: Row) => void;
}

const NEWEST_FIRST = "-when";

const isOnControl = (event: MouseEvent): boolean => (event.target as Element).closest("a, button, input") !== null;

/** Rows that the server has filtered, sorted and paged. The order and the choice of columns are in the `ListView`. */
export function DataTable<Row extends RowData>(props: DataTableProps<Row>): ReactNode {
  const { label, columns, rows, rowId, caption, isMarked, onRowClick } = props;
  const { sort = NEWEST_FIRST, columns: chosen, loading, change } = useListView();
  const zone = useZone();
  const state = useMemo(() => {
    const isShown = ({ id, enableHiding, meta }: Column<Row>): boolean =>
      enableHiding === false || (chosen ? chosen.split(",").includes(id) : !meta?.optional || sort.endsWith(id));
    return {
      sorting: [{ id: sort.replace("-", ""), desc: sort.startsWith("-") }],
      columnVisibility: Object.fromEntries(columns.map((column) => [column.id, isShown(column)])),
    };
  }, [columns, chosen, sort]);

  const table = useTable({
    features,
    columns,
    data: rows,
    getRowId: rowId,
    state,
    defaultColumn: { enableSorting: false, sortDescFirst: false },
    manualSorting: true,
    enableMultiSort: false,
    enableSortingRemoval: false,
    onSortingChange(update) {
      const [next] = functionalUpdate(update, state.sorting).map(({ id, desc }) => (desc ? `-${id}` : id));
      change({ sort: next === NEWEST_FIRST ? undefined : next });
    },
    onColumnVisibilityChange(update) {
      const shown = functionalUpdate(update, state.columnVisibility);
      const ids = columns.flatMap(({ id, enableHiding }) => (shown[id] && enableHiding !== false ? id : []));
      change({ columns: ids.join() || "none" });
    },
  });

  return (
    <>
      <div className="mb-2 flex min-h-7 items-center justify-between gap-3 text-sm text-muted">
        <div className="mr-auto min-w-0">{caption}</div>
        <span className="text-xs max-sm:hidden">{capitalize(zoneWords(zone))}</span>
        <ViewMenu table={table} sort={sort} onReset={chosen ? () => change({ columns: undefined }) : undefined} />
      </div>
      <div
        aria-busy={loading}
        data-chosen={chosen}
        className="stacks transition-opacity aria-busy:opacity-60 aria-busy:delay-150"
      >
        <Table label={label}>
          <thead>
            {table.getHeaderGroups().map((group) => (
              <tr key={group.id}>
                {group.headers.map((header) => (
                  <Heading key={header.id} header={header}>
                    <table.FlexRender header={header} />
                  </Heading>
                ))}
              </tr>
            ))}
          </thead>
          <tbody>
            {table.getRowModel().rows.map((row) => (
              <tr
                key={row.id}
                className={cx(
                  isMarked?.(row.id) ? "bg-accent-soft" : "hover:bg-sunken/60",
                  onRowClick && "cursor-pointer",
                )}
                onClick={(event) => isOnControl(event) || onRowClick?.(row.original)}
              >
                {row.getVisibleCells().map((cell) => {
                  const { className, namesRow } = cell.column.columnDef.meta ?? {};
                  const Cell = namesRow ? "th" : "td";
                  return (
                    <Cell key={cell.id} scope={namesRow ? "row" : undefined} className={className}>
                      <table.FlexRender cell={cell} />
                    </Cell>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </Table>
      </div>
    </>
  );
}

const SORTED = { asc: ["ascending", ArrowUp], desc: ["descending", ArrowDown] } as const;

function Heading<Row extends RowData>(props: { header: Header<typeof features, Row>; children: ReactNode }): ReactNode {
  const { column } = props.header;
  const sorted = column.getIsSorted();
  const [order, Icon] = sorted ? SORTED[sorted] : [undefined, ChevronsUpDown];
  return (
    <th scope="col" aria-sort={order} className={column.columnDef.meta?.className}>
      {column.getCanSort() ? (
        <button
          type="button"
          onClick={column.getToggleSortingHandler()}
          className={cx(
            "inline-flex h-6 items-center gap-1 rounded-sm hover:text-ink in-[.numeric]:flex-row-reverse",
            sorted && "text-ink",
          )}
        >
          {props.children}
          <Icon aria-hidden className={cx("size-3 print:hidden", !sorted && "opacity-45")} />
        </button>
      ) : (
        props.children
      )}
    </th>
  );
}

interface ViewMenuProps<Row extends RowData> {
  table: TableOf<typeof features, Row>;
  sort: string;
  onReset?: () => void;
}

/** A phone has no headings to press, so the order can be chosen here too. */
function ViewMenu<Row extends RowData>({ table, sort, onReset }: ViewMenuProps<Row>): ReactNode {
  const columns = table.getAllLeafColumns().map((column) => {
    const { meta, header } = column.columnDef;
    return { column, name: `${header}`, orders: meta?.orders ?? ["A to Z", "Z to A"] };
  });
  return (
    <Popover.Root>
      <Popover.Trigger className={buttonClass({ size: "sm" })}>
        <Settings2 aria-hidden />
        Sort and columns
      </Popover.Trigger>
      <Popover.Content
        aria-label="Sort and columns"
        align="end"
        sideOffset={6}
        collisionPadding={12}
        className={cx(POPOVER, "w-60")}
      >
        <Field label="Sort by">
          <Select
            value={sort}
            onChange={({ target: { value } }) =>
              table.setSorting([{ id: value.replace("-", ""), desc: value.startsWith("-") }])
            }
          >
            {columns
              .filter(({ column }) => column.getCanSort())
              .flatMap(({ column, name, orders }) =>
                orders.map((order, isDescending) => (
                  <option key={`${column.id} ${order}`} value={`${isDescending ? "-" : ""}${column.id}`}>
                    {name}, {order}
                  </option>
                )),
              )}
          </Select>
        </Field>
        <fieldset>
          <legend className="mb-1 text-sm font-semibold">Columns</legend>
          {columns
            .filter(({ column }) => column.getCanHide())
            .map(({ column, name }) => (
              <Choice
                key={column.id}
                label={name}
                checked={column.getIsVisible()}
                onChange={column.getToggleVisibilityHandler()}
              />
            ))}
        </fieldset>
        {onReset && (
          <Button size="sm" onClick={onReset}>
            Show the usual columns
          </Button>
        )}
      </Popover.Content>
    </Popover.Root>
  );
}
