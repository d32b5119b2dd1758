"use client";

import { type ColumnDef, type RowData, tableFeatures, useTable } from "@tanstack/react-table";
import type { MouseEvent, ReactNode } from "react";
import { cx } from "./cx";
import { Table } from "./table";

const features = tableFeatures({ columnMeta: {} as { className?: string } });

/** `meta.className` goes on the header and each cell: `numeric`, a width, or `max-md:hidden`. */
export type Column<Row extends RowData> = ColumnDef<typeof features, Row>;

interface DataTableProps<Row extends RowData> {
  label: string;
  /** Keep these at module scope. */
  columns: Column<Row>[];
  rows: Row[];
  rowId: (row: Row) => string;
  selectedId?: string | null;
  /** A click anywhere on the row. Keep a link or a button in the row for the keyboard. */
  onRowClick?: (row: Row) => void;
}

const isOnControl = (event: MouseEvent): boolean => (event.target as Element).closest("a, button, input") !== null;

/** Rows that the server has already filtered, ordered and paged. */
export function DataTable<Row extends RowData>(props: DataTableProps<Row>): ReactNode {
  const { label, columns, rows, rowId, selectedId, onRowClick } = props;
  const table = useTable({ features, columns, data: rows, getRowId: rowId });
  return (
    <Table label={label}>
      <thead>
        {table.getHeaderGroups().map((group) => (
          <tr key={group.id}>
            {group.headers.map((header) => (
              <th key={header.id} scope="col" className={header.column.columnDef.meta?.className}>
                <table.FlexRender header={header} />
              </th>
            ))}
          </tr>
        ))}
      </thead>
      <tbody>
        {table.getRowModel().rows.map((row) => (
          <tr
            key={row.id}
            aria-current={row.id === selectedId || undefined}
            className={cx("aria-[current]:bg-accent-soft", onRowClick && "cursor-pointer hover:bg-sunken/60")}
            onClick={(event) => isOnControl(event) || onRowClick?.(row.original)}
          >
            {row.getAllCells().map((cell) => (
              <td key={cell.id} className={cell.column.columnDef.meta?.className}>
                <table.FlexRender cell={cell} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
